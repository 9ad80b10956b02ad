import polars as pl

import corrigo


def test_two_compositions_of_one_word_are_one_value():
    claims = pl.DataFrame({"source": [*"abc"], "item": ["x"] * 3, "value": ["Bras\xedlia", "Brasi\u0301lia", "Rio"]})
    assert corrigo.judge(claims).question("x").options == ("Bras\xedlia", "Rio")
