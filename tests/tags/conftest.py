from random import Random

import polars as pl
import pytest

import corrigo

CUES = {"PER": ["Mr", "said"], "LOC": ["in", "near"], "ORG": ["joined", "sued"]}
WORDS = ["the", "a", "then", "we", "saw", "old", "news", "today", "and", "it", "was", "good"]


def conll(seed, documents):
    """Each document has a few made-up names. A cue tells a name's type in some sentences and not in others."""
    random, lines = Random(seed), []
    for _ in range(documents):
        names = [
            (["".join(random.choices("bdklmnaeiou", k=6)).title() for _ in range(random.randint(1, 2))], kind)
            for kind in random.choices(list(CUES), k=3)
        ]
        lines.append("-DOCSTART-\tO\n")
        for _ in range(6):
            words, kind = random.choice(names)
            cue = random.choice(CUES[kind] if random.random() < 0.3 else WORDS)
            lines += [f"{word}\tO" for word in [*random.choices(WORDS, k=2), cue]]
            lines += [f"{word}\t{'I' if place else 'B'}-{kind}" for place, word in enumerate(words)]
            lines += [f"{random.choice(WORDS)}\tO", ".\tO\n"]
    return "\n".join(lines)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (name, documents) in enumerate({"train": 30, "text": 20, "more": 2}.items()):
        (tmp_path / f"{name}.conll").write_text(conll(seed, documents))


@pytest.fixture
def project(files):
    with corrigo.tag("text.conll", train="train.conll", project="text.corrigo") as project:
        yield project


@pytest.fixture
def truth(project):
    return project._truth(project._model, "text.conll")


@pytest.fixture
def scored(tmp_path):
    """A project from lines of words, each of which has a guess: a capital is in doubt, and the rest are outside."""

    def scored(*lines, **options):
        (tmp_path / "lines.conll").write_text("\n\n".join("\n".join(line.split()) for line in lines))
        tokens = corrigo.tokenize(tmp_path / "lines.conll")
        doubt = {"O": 0.1, "B-PER": 0.27, "I-PER": 0.27, "B-LOC": 0.18, "I-LOC": 0.18}
        scores = pl.DataFrame(
            [doubt if word.istitle() else dict.fromkeys(doubt, 0.0) | {"O": 1.0} for word in tokens["text"]]
        )
        return corrigo.tag(tmp_path / "lines.conll", scores=scores, **options)

    return scored
