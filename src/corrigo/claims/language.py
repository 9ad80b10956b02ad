"""Signs in a post's English of how objective it is. Which way each one points is learned."""

import polars as pl

_WORDS = {
    "strong modals": "must will shall cannot definitely certainly always surely obviously clearly",
    "weak modals": "may might could would should can",
    "conditionals": "if unless whether suppose supposing assuming",
    "negation": r"no not never none nothing nobody neither nor \w+n['’]t",
    "hedges": r"maybe perhaps possibly probably apparently allegedly reportedly supposedly seems? seemed appears? "
    r"likely unconfirmed rumou?r\w* guess think believe suspect heard somewhat",
    "inference": "therefore thus hence because since consequently",
    "contrast": "but however although though yet despite whereas",
    "attribution": r"according says? said confirm\w* report(?:s|ed)? official\w* stud(?:y|ies) announce\w*",
    "first person": "i me my mine myself we us our ours",
    "second person": "you your yours yourself",
    "third person": "he him his she her hers they them their",
    "question words": "why what who how where when which",
    "bad feeling": r"afraid fear\w* scar(?:y|ed) terrif\w+ panic\w* anxious worr\w+ angry hate\w* furious disgust\w* "
    r"sad\w* awful horri\w+ terrible worst miserable stupid crazy shock\w* outrage\w* shame\w* damn\w* wtf omg",
    "good feeling": r"love\w* happy glad great amazing wonderful awesome fantastic best hope\w* thank\w* miracle\w* "
    r"wow lol",
}
_EDGE = r"(?-u:\b)"  # the Unicode one is several times slower
_SIGNS = {name: rf"{_EDGE}(?:{'|'.join(words.split())}){_EDGE}" for name, words in _WORDS.items()} | {
    "questions": r"\?",
    "exclamations": "!",
    "numbers": "[0-9]+",
    "links": r"https?://|www\.",
}


def signs(texts: pl.Series) -> pl.DataFrame:
    """For each text, how often each sign occurs for its length, and that length."""
    counts = (
        texts.str.to_lowercase()
        .to_frame("text")
        .select(
            **{name: pl.col("text").str.count_matches(pattern) for name, pattern in _SIGNS.items()},
            capitals=texts.str.count_matches("[A-Z]{3,}"),
        )
    )
    words = texts.str.count_matches(" ", literal=True).cast(pl.Float32) + 1
    return counts.select((pl.all().cast(pl.Float32) / words).sqrt(), length=words.log())
