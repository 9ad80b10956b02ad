"""How the subjects and edits of a tags project map to the chain's variables."""

from numbers import Integral

from corrigo.errors import CorrigoError
from corrigo.formats.labels import OUTSIDE
from corrigo.graphical.naming import Naming, Statements
from corrigo.model import Feedback, Subject
from corrigo.tags.inference import SkipChain

STOPS = 1  # the state of the variable that says a span goes no further


class TokenNaming(Naming):
    def __init__(self, chain: SkipChain) -> None:
        super().__init__(chain.variables)
        self._corpus, self._scheme = chain.corpus, chain.scheme

    def variable(self, subject: Subject) -> int:
        if len(subject) != 2:
            raise CorrigoError(f"Name a token by its sentence and its place in that, both from 0, not {subject!r}.")
        sentence, token = subject
        tokens = self.sentence(sentence)
        if not (isinstance(token, Integral) and 0 <= int(token) < len(tokens)):
            raise CorrigoError(f"Sentence {sentence} has no token {token!r}. It has 0 to {len(tokens) - 1}.")
        return tokens[int(token)]

    def sentence(self, number: object) -> range:
        starts = self._corpus.starts
        if not (isinstance(number, Integral) and 0 <= int(number) < len(starts) - 1):
            raise CorrigoError(f"There is no sentence {number!r}. The text has 0 to {len(starts) - 2}.")
        return range(starts[int(number)], starts[int(number) + 1])

    def subject(self, variable: int) -> Subject:
        sentence = int(self._corpus.sentence[variable])
        return sentence, int(variable - self._corpus.starts[sentence])

    def text(self, variable: int) -> str:
        token = variable % len(self._corpus)
        sentence, place = self.subject(token)
        return f"{self._corpus.tokens['text'][token]!r} (sentence {sentence}, token {place})"

    def statements(self, entry: Feedback) -> Statements:
        return self.marked(entry.subject, entry.value) if entry.action == "mark" else super().statements(entry)

    def marked(self, subject: Subject, label: object) -> Statements:
        """That the tokens from a start to before an end are one whole span of a type, or in none."""
        (sentence, start, end), scheme = subject, self._scheme
        whole = self.sentence(sentence)
        if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= int(start) < int(end) <= len(whole)):
            raise CorrigoError(
                f"Cannot mark from token {start!r} to before token {end!r}: the end must be past the start, and "
                f"sentence {sentence} has the tokens 0 to {len(whole) - 1}."
            )
        tokens, known = whole[int(start) : int(end)], [*scheme.types, *[OUTSIDE] * scheme.states.has_spans]
        if label not in known:
            raise CorrigoError(f"{label!r} is not a type of this project. Choose from {', '.join(known)}.")
        if label == OUTSIDE or not scheme.states.has_spans:
            return dict.fromkeys(tokens, scheme.labels.index(label))
        first = scheme.labels.index(f"B-{label}")
        stop = {len(self._corpus) + tokens[-1]: STOPS} if tokens[-1] != whole[-1] else {}
        return dict.fromkeys(tokens, first + 1) | {tokens[0]: first} | stop
