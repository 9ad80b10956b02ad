"""The time and memory of tagging a large text, beside CRFsuite, and the wait from an answer to the next question.

    python benchmarks/tags_speed.py FOLDER [--tokens 1000000] [--answers 500] [--peer crfsuite_peer.py]

FOLDER holds train.conll and test.conll. The text is the latter over and over, with the longer names spelt anew in each
copy, so that the vocabulary grows. The peer is a script with the functions `read(path)` and `features(sentence)`.
"""

import argparse
import re
import resource
import runpy
import time
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import numpy as np

import corrigo


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"| {name} | {time.perf_counter() - wall:.2f} | {time.process_time() - cpu:.2f} |", flush=True)


def enlarge(source, tokens, path):
    text = source.read_text(encoding="utf-8")
    with path.open("w", encoding="utf-8") as file:
        for copy in range(-(-tokens // len(corrigo.tokenize(source)))):
            letters = "".join(ascii_lowercase[copy // 26**place % 26] for place in range(2))
            file.write(re.sub(r"(?m)^([A-Z][a-z]{2})([a-z]{2,}\t[BI])", rf"\1{letters}\2", text))


def run_corrigo(text, train, work, answers):
    with corrigo.tag(train, train=train) as warming:  # loads the kernels
        warming.answer(warming.ask(2)[0].id, "O")
    with timed("Corrigo: read, train, tag, save the project and export"):
        project = corrigo.tag(text, train=train, project=work / "text.corrigo")
        project.export(work / "tagged.conll")
    with timed("Corrigo: the first question"):
        (question,) = project.ask(1)
    truth, waits = project._truth(project._model, text), []
    for _ in range(answers):
        began = time.perf_counter()
        project.answer(question.id, truth.answer(question.subject))
        (question,) = project.ask(1)
        waits.append(1000 * (time.perf_counter() - began))
    tokens, peak = project.summary()["tokens"], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    project.close()
    del project, truth
    with timed("Corrigo: open the project"), corrigo.open(work / "text.corrigo") as reopened:
        reopened.summary()
    median, slow, slowest = np.quantile(waits, [0.5, 0.95, 1])
    size = (work / "text.corrigo").stat().st_size / 2**30
    return (
        f"{tokens:,} tokens, {peak:.1f} GB of memory, a project of {size:.2f} GB. From an answer to the next question: "
        f"median {median:.0f} ms, p95 {slow:.0f} ms, most {slowest:.0f} ms."
    )


def run_crfsuite(text, train, work, peer):
    import pycrfsuite

    with timed("CRFsuite: train"):
        trainer = pycrfsuite.Trainer(verbose=False)
        for sentence in (sentence for document in peer["read"](train) for sentence in document):
            trainer.append(peer["features"](sentence), [label for _, label in sentence])
        trainer.set_params({"c1": 0.05, "c2": 0.05, "max_iterations": 150, "feature.possible_transitions": True})
        trainer.train(str(work / "model"))
    tagger, inside = pycrfsuite.Tagger(), 0
    tagger.open(str(work / "model"))
    sentences = [sentence for document in peer["read"](text) for sentence in document]
    with timed("CRFsuite: make features and tag"):
        for sentence in sentences:
            features, began = peer["features"](sentence), time.perf_counter()
            tagger.tag(features)
            inside += time.perf_counter() - began
    print(f"| CRFsuite: of that, within `Tagger.tag` | {inside:.2f} | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", type=int, default=1_000_000)
    parser.add_argument("--answers", type=int, default=500)
    parser.add_argument("--peer", type=Path)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        work, train = Path(folder), args.folder / "train.conll"
        enlarge(args.folder / "test.conll", args.tokens, work / "text.conll")
        print("| Step | Wall s | CPU s |\n| --- | --: | --: |")
        summary = run_corrigo(work / "text.conll", train, work, args.answers)
        if args.peer:
            run_crfsuite(work / "text.conll", train, work, runpy.run_path(str(args.peer)))
        print(f"\n{summary}")


if __name__ == "__main__":
    main()
