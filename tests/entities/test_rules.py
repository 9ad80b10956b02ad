import random

import polars as pl
import pytest

import corrigo
from corrigo import CorrigoError, Settings
from corrigo.demo import contacts, wrong_pairs

TABLE, TRUTH = contacts()
RULES = {"same_if_equal": "tax", "apart_if_different": "orcid", "roles": {"tax": "ignore", "orcid": "ignore"}}


def keyed(seed):
    """With keys that are drawn at random, and so go against the evidence and against each other."""
    rng = random.Random(seed)
    return TABLE.with_columns(
        pl.Series(name, [f"k{rng.randrange(values)}" if rng.random() < 0.4 else None for _ in TRUTH])
        for name, values in (("tax", 60), ("orcid", 3))
    )


def assert_obeyed(project):
    result = project.result()
    entities = result.group_by("entity").agg(pl.col("orcid").drop_nulls().n_unique())
    assert entities["orcid"].max() <= 1
    result = result.join(result.drop_nulls("orcid").select("entity", held="orcid").unique(), on="entity", how="left")
    # Records with one tax id are apart only where their entities have different ORCIDs.
    for _, fellows in result.drop_nulls("tax").unique(["tax", "entity"]).group_by("tax"):
        assert fellows.height == 1 or (not fellows["held"].has_nulls() and fellows["held"].is_unique().all())


def with_keys(**keys):
    return TABLE.with_columns(
        pl.col("id").replace_strict(keys.get(name, {}), default=None, return_dtype=pl.String).alias(name)
        for name in ("tax", "orcid")
    )


def copies_of_r1(*orcids):
    copies = pl.concat([TABLE[:1]] * len(orcids)).with_columns(id=pl.Series(list("abcd")[: len(orcids)]))
    return pl.concat([with_keys()[1:], copies.with_columns(orcid=pl.Series(orcids))], how="diagonal")


@pytest.mark.parametrize("seed", range(3))
def test_the_rules_hold_on_every_path(seed, tmp_path):
    table, rng = keyed(seed), random.Random(seed)
    with corrigo.resolve(table[20:], project=tmp_path / "p.corrigo", **RULES) as project:
        assert_obeyed(project)
    with corrigo.open(tmp_path / "p.corrigo") as project:
        project.add(table[:20])
        assert_obeyed(project)
        project.remove(table["id"][20:35])
        assert_obeyed(project)
        project.trust("ana", False)
        for _ in range(8):
            project.link(rng.sample(table["id"][40:].to_list(), 2), user="ana")
        assert_obeyed(project)
        project.refit()
        assert_obeyed(project)


def test_keys_are_cleaned_and_placeholders_force_nothing():
    keys = {
        "r1": "AB-123 456",
        "r2": "https://orcid.org/ab123456",
        "r3": "N/A",
        "r4": "N/A",
        "r5": "000-00-0000",
        "r6": "000-00-0000",
    }
    project = corrigo.resolve(with_keys(tax=keys), **RULES)
    assert [project.entity_id(f"r{n}") == project.entity_id(f"r{n + 1}") for n in (1, 3, 5)] == [True, False, False]


def test_only_the_owner_overrides_a_forcing_rule():
    project = corrigo.resolve(with_keys(tax=dict.fromkeys(["r1", "r2", "r3"], "t")), **RULES)
    project.separate(["r2"], ["r1"], user="ana")
    assert {"r1", "r2", "r3"} <= set(project.entity_of("r1"))
    entry = project.separate(["r2"], ["r1", "r3"])
    assert "r3" in project.entity_of("r1") and "r2" not in project.entity_of("r1")
    project.undo(entry)
    assert "r2" in project.entity_of("r1")


def test_only_the_owner_overrides_a_forbidding_rule_and_nobody_is_asked():
    project = corrigo.resolve(copies_of_r1("x", "x", "y", None), **RULES)
    assert "b" in project.entity_of("a") and "c" not in project.entity_of("a") and len(project.entity_of("d")) > 1
    assert not [question for question in project.ask(200) if set(question.subject) in ({"a", "c"}, {"b", "c"})]
    project.link(["a", "c"], user="ana")
    assert "c" not in project.entity_of("a")
    project.link(["a", "c"])
    assert {"b", "c"} <= set(project.entity_of("a"))


def test_correcting_a_wrong_key_parts_what_it_forced_together():
    copies = pl.concat([TABLE[:2]] * 6).with_columns(id=pl.format("c{}", pl.int_range(12)))
    project = corrigo.resolve(pl.concat([with_keys(tax={"r1": "t", "r2": "t"}), copies], how="diagonal"), **RULES)
    assert "c1" in project.entity_of("c0")
    project.add(pl.DataFrame({"id": ["r1"], "tax": ["u"]}))
    assert "r1" in project.entity_of("c0") and "c1" not in project.entity_of("c0")


def test_the_rules_hold_in_a_match():
    project = corrigo.resolve(with_keys(tax={"r2": "t"}, orcid={"r1": "x"}), **RULES)
    row, first = TABLE.row(0, named=True), project.entity_id("r1")
    assert project.match(row)["entity"][0] == first
    assert first not in project.match(row | {"orcid": "y"})["entity"]
    assert project.match(row | {"tax": "T"}).select("entity", "chance").rows() == [(project.entity_id("r2"), 1)]


def test_precision_first_only_splits_and_yields_to_the_owner(partition):
    table, truth = contacts(400)
    table = table.drop("street", "phone")
    usual, careful = corrigo.resolve(table), corrigo.resolve(table, precision_first=True)
    assert all(any(entity <= other for other in partition(usual)) for entity in partition(careful))
    assert wrong_pairs(careful.result(), truth)[0] < 0.6 * wrong_pairs(usual.result(), truth)[0]
    assert careful.match(table[:50])["chance"].min() >= 0.95
    careful.link(["r1", "r2"])
    assert "r2" in careful.entity_of("r1")


def test_rules_are_settings(tmp_path):
    settings = corrigo.resolve(keyed(0), same_if_equal=["TAX"], precision_first=True).settings
    settings.write(tmp_path / "s.toml")
    assert Settings.read(tmp_path / "s.toml") == settings and settings.same_if_equal == ("tax",)
    for wrong, message in [({"same_if_equal": "ssn"}, "no column 'ssn'"), ({"apart_if_different": 3}, "must name")]:
        with pytest.raises(CorrigoError, match=message):
            corrigo.resolve(TABLE, **wrong)
