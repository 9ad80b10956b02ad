"""What a caller may choose about inference."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

from corrigo.errors import CorrigoError

Method = Literal["auto", "exact", "bp", "gibbs"]


@dataclass(frozen=True)
class Settings:
    method: Method = "auto"
    memory: int = 2**31  # bytes that the junction tree of one component may take
    tolerance: float = 1e-4  # belief propagation stops passing on changes of log-odds smaller than this
    damping: float | None = None  # the share of an old message that is kept; None adds damping once it is needed
    sweeps: int | None = None  # the most for belief propagation, or how many each Gibbs chain keeps
    chains: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        rules = {
            "method": (self.method in get_args(Method), "one of " + ", ".join(get_args(Method))),
            "memory": (0 <= self.memory <= 2**40, "a number of bytes up to 2**40"),
            "tolerance": (0 < self.tolerance < 1, "between 0 and 1"),
            "damping": (self.damping is None or 0 <= self.damping < 1, "at least 0 and below 1"),
            "sweeps": (self.sweeps is None or _whole(self.sweeps, 2), "a whole number, 2 or more"),
            "chains": (_whole(self.chains, 2), "a whole number, 2 or more"),
            "seed": (_whole(self.seed, 0), "a whole number, 0 or more"),
        }
        for name, (holds, rule) in rules.items():
            if not holds:
                raise CorrigoError(f"{name} must be {rule}, found {getattr(self, name)!r}.")


def _whole(value: object, least: int) -> bool:
    return isinstance(value, Integral) and int(value) >= least
