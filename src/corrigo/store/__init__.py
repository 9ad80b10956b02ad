"""A project at rest: its evidence, its log and its saved beliefs, in one SQLite file."""

from corrigo.store.log import Entry, Log
from corrigo.store.store import Snapshot, Store, check_new_project

__all__ = ["Entry", "Log", "Snapshot", "Store", "check_new_project"]
