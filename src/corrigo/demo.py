"""A small, messy contact list whose truth is known, and a score against that truth."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta

import polars as pl

# Each given name with the short forms that its bearer may use.
GIVEN_NAMES = {
    "Alexander": ["Alex"], "Amara": [], "Andrew": ["Andy"], "Benjamin": ["Ben"], "Catherine": ["Cathy", "Kate"],
    "Chloé": ["Chloe"], "Daniel": ["Dan"], "Elizabeth": ["Liz", "Beth"], "Fatima": [], "Hiroshi": [], "Ingrid": [],
    "James": ["Jim"], "Jennifer": ["Jenny"], "José": ["Jose"], "Leila": [], "Margaret": ["Maggie"], "Mei": [],
    "Michael": ["Mike"], "Nadia": [], "Omar": [], "Patricia": ["Pat"], "Priya": [], "Rebecca": ["Becky"],
    "Robert": ["Bob", "Rob"], "Samuel": ["Sam"], "Sofia": [], "Susan": ["Sue"], "Thomas": ["Tom"], "William": ["Bill"],
}  # fmt: skip
SURNAMES = """Abara Andersen Baker Banerjee Brennan Castillo Chen Costa Dubois Eriksson Farouk Fischer García Haddad
    Hughes Ivanov Jensen Kaplan Kim Kowalski Larsen Mendoza Moreau Müller Murphy Nakamura Nguyen Novak O'Brien Okafor
    Patel Petrov Quinn Rossi Santos Schmidt Silva Tanaka Thompson Varga Walker Weber Yilmaz Zhang""".split()  # noqa: SIM905
STREETS = ["Alder", "Bridge", "Chapel", "Harbor", "Juniper", "Lake", "Maple", "Mill", "Orchard", "Quarry", "Willow"]
STREET_KINDS = {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Lane": "Ln"}
AREA_CODES = {"Albany": 518, "Boulder": 303, "Dayton": 937, "Eugene": 541, "Madison": 608, "Tucson": 520}


@dataclass(frozen=True)
class Person:
    given: str
    surname: str
    born: date
    street: str
    city: str
    phone: str


def contacts(people: int = 120, seed: int = 0) -> tuple[pl.DataFrame, dict[str, int]]:
    """The table, and the true person behind each record id."""
    rng = random.Random(seed)
    population: list[Person] = []
    for _ in range(people):
        person = _person(rng)
        if population and rng.random() < 0.25:  # relatives at one address are what makes such lists hard
            person = replace(population[-1], given=person.given, born=person.born)
        population.append(person)
    rows = [
        (number, _record(person, rng))
        for number, person in enumerate(population)
        for _ in range(rng.choice([1, 1, 2, 2, 3, 4]))
    ]
    rng.shuffle(rows)
    table = pl.DataFrame([{"id": f"r{place}"} | record for place, (_, record) in enumerate(rows, start=1)])
    return table, {f"r{place}": number for place, (number, _) in enumerate(rows, start=1)}


def wrong_pairs(result: pl.DataFrame, truth: dict[str, int]) -> tuple[int, int]:
    """How many pairs of records are wrongly together, and how many are wrongly apart."""
    labelled = result.select("entity", person=pl.col("id").replace_strict(truth))

    def pairs(*columns: str) -> int:
        sizes = labelled.group_by(columns).len()["len"]
        return int((sizes * (sizes - 1) // 2).sum())

    right = pairs("entity", "person")
    return pairs("entity") - right, pairs("person") - right


def _person(rng: random.Random) -> Person:
    born = date(1945, 1, 1) + timedelta(rng.randrange(60 * 365))
    return Person(rng.choice(list(GIVEN_NAMES)), rng.choice(SURNAMES), born, *_home(rng))


def _home(rng: random.Random) -> tuple[str, str, str]:
    city = rng.choice(list(AREA_CODES))
    street = f"{rng.randint(1, 240)} {rng.choice(STREETS)} {rng.choice(list(STREET_KINDS))}"
    return street, city, f"{AREA_CODES[city]}-555-01{rng.randrange(100):02}"  # numbers reserved for fiction


def _record(person: Person, rng: random.Random) -> dict[str, str | None]:
    """The person as one hurried clerk wrote them down."""
    street, city, phone = _home(rng) if rng.random() < 0.08 else (person.street, person.city, person.phone)
    given = rng.choice([person.given] * 4 + GIVEN_NAMES[person.given] + [f"{person.given[0]}."])
    surname = _mistyped(person.surname, rng) if rng.random() < 0.15 else person.surname
    road, _, kind = street.rpartition(" ")
    return {
        "name": rng.choice([f"{given} {surname}"] * 4 + [f"{surname}, {given}", f"{given} {surname}".upper()]),
        "born": rng.choice([person.born.isoformat()] * 3 + [f"{person.born:%d %b %Y}", None]),
        "street": rng.choice([street] * 3 + [f"{road} {STREET_KINDS[kind]}"] * 2 + [None]),
        "city": city,
        "phone": rng.choice([phone] * 3 + [f"({phone[:3]}) {phone[4:]}", "N/A", None]),
    }


def _mistyped(word: str, rng: random.Random) -> str:
    place = rng.randrange(1, len(word) - 1)
    before, letter, following, rest = word[:place], word[place], word[place + 1], word[place + 2 :]
    return before + rng.choice([following, following + letter, letter * 2 + following]) + rest
