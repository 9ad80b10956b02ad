"""Real processes that are killed, interrupted, short of disk, or writing at once."""

import gc
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import corrigo
from corrigo import CorrigoError
from corrigo.store import Store, locate

resource = pytest.importorskip("resource", reason="Needs POSIX signals and limits.")

ACTIVITIES = ["resolve", "add", "answer", "export"]
KILLS = int(os.environ.get("CORRIGO_TEST_KILLS", 1))  # for each activity and store


@contextmanager
def busy(place, folder, activity):
    command = [sys.executable, Path(__file__).with_name("busy.py"), place, folder, activity]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def next_acknowledged(process):
    line = process.stdout.readline()
    assert line, process.stderr.read()
    return line.strip()


def assert_whole(place):
    with closing(Store.open(locate(place))) as store, store.reading():
        store.verify()


@contextmanager
def room_for(size):
    """No file may grow past this many bytes, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def stop_at_random(place, contacts_csv, activity, how):
    folder, chance = contacts_csv.parent, random.Random(activity)
    with corrigo.resolve(contacts_csv, project=place) as project:
        records = project.summary()["records"]
        project.export(folder / "good.csv")
    for _ in range(KILLS):
        with busy(place, folder, activity) as process:
            acknowledged = [next_acknowledged(process)]
            time.sleep(chance.uniform(0, 0.3))
            process.send_signal(how)
            acknowledged += process.stdout.read().split("\n")[:-1]
            assert process.wait() == -how, process.stderr.read()
        assert_whole(place)
        with corrigo.open(place) as project:
            added, feedback = len(project.result()) - records, {str(entry.id) for entry in project.feedback()}
        if activity == "add":
            assert records + added - int(acknowledged[-1]) in (0, 2)
        elif activity == "answer":
            assert feedback.issuperset(acknowledged)
        elif activity == "export":
            assert (folder / "result.csv").read_bytes() == (folder / "good.csv").read_bytes()
        assert activity == "add" or added == 0


@pytest.mark.parametrize("activity", ACTIVITIES)
def test_a_kill_loses_nothing_acknowledged(place, contacts_csv, activity):
    stop_at_random(place, contacts_csv, activity, signal.SIGKILL)


@pytest.mark.parametrize("activity", ACTIVITIES if KILLS > 1 else ["answer"])
def test_ctrl_c_loses_nothing_acknowledged(place, contacts_csv, activity):
    stop_at_random(place, contacts_csv, activity, signal.SIGINT)


def test_two_writers_lose_nothing(place, contacts_csv):
    corrigo.resolve(contacts_csv, project=place).close()
    with busy(place, contacts_csv.parent, "answer") as process, corrigo.open(place) as project:
        theirs = [int(next_acknowledged(process))]
        mine = [project.answer(question.id, "same") for question in project.ask(12)]
        while theirs[-1] < mine[-1]:
            theirs.append(int(next_acknowledged(process)))
        process.kill()
        process.wait()
        assert {entry.id for entry in project.feedback()} >= {*mine, *theirs}
        assert not set(mine) & set(theirs)
        with corrigo.open(place) as reopened:
            assert reopened.result().equals(project.result())
    assert_whole(place)


def test_a_full_disk_refuses_feedback_and_the_project_goes_on(contacts_project):
    with corrigo.open(contacts_project) as project:
        first, second = project.ask(2)
        kept, before = project.answer(first.id, "same"), project.result()
        for size in (0, 5000, 20_000):  # within the journal, then within the project
            with pytest.raises(CorrigoError, match="disk is full"), room_for(size):
                project.answer(second.id, "different")
            assert project.result().equals(before)
        later = project.answer(second.id, "different")
        assert [entry.id for entry in project.feedback()] == [kept, later]
    assert_whole(contacts_project)


@pytest.mark.filterwarnings("ignore:Exception ignored in.*ZipFile")  # XlsxWriter abandons its archive
@pytest.mark.parametrize("name", ["p.corrigo", "out.csv", "out.xlsx", "out.parquet", "out.jsonl"])
def test_a_full_disk_replaces_no_good_file(contacts_csv, tmp_path, name):
    project, path = corrigo.resolve(contacts_csv), tmp_path / name

    def write():
        if path.suffix == ".corrigo":
            return corrigo.resolve(contacts_csv, project=path, overwrite=True).close()
        return project.export(path)

    write()
    good = path.read_bytes()
    with pytest.raises(CorrigoError, match=name), room_for(len(good) // 2):
        write()
    gc.collect()
    assert path.read_bytes() == good
    assert {file.name for file in tmp_path.iterdir()} == {name, contacts_csv.name}
