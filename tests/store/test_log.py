import random
from datetime import UTC, datetime

from corrigo.store import Entry, Log


def say(log, action, subject, value=None, user=None):
    return log.apply(Entry(log.position + 1, datetime.now(UTC), user, user is None, action, subject, value))


def test_trust_binds_earlier_and_later_entries_until_it_is_withdrawn():
    log = Log()
    for user in ("ana", "bo", None):
        say(log, "answer", ("a", "b"), "same", user)
    assert [(each.id, each.binding) for each in say(log, "trust", ("ana",), True)] == [(1, True)]
    assert say(log, "trust", ("ana",), True) == []
    say(log, "link", ("c", "d"), user="ana")
    assert ([each.binding for each in log.live], log.trusted) == ([True, False, True, True], {"ana"})
    assert [each.id for each in say(log, "trust", ("ana",), False)] == [1, 6]
    assert ([each.binding for each in log.live], log.trusted) == ([False, False, True, False], set())
    assert (list(log.standing), log.changes_after(3)) == ([1, 2, 3, 6], 4)


def test_what_a_user_has_seen_is_what_the_standing_entries_say():
    log, chance = Log(), random.Random(0)
    for _ in range(400):
        user, after = chance.choice([None, "ana"]), chance.choice([0, chance.randint(0, log.position)])
        if log.standing and chance.random() < 0.45:
            say(log, "undo", (chance.choice(list(log.standing)),))
        else:
            say(log, chance.choice(["answer", "skip", "link"]), (chance.randrange(6),), user=user)
        replies = [each for each in log.standing.values() if each.action != "link" and each.user == user]
        assert log.seen_by(user, after) == {each.subject for each in replies if each.id > after}
