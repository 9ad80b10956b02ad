"""What one server holds: a project, or the place for one, and who may use it."""

import hashlib
import secrets
from typing import Any

from corrigo.project import Project
from corrigo.store import Location
from corrigo.web.desk import Desk, Person


class Workspace:
    def __init__(self, location: Location, name: str, owner_token: str) -> None:
        self.location, self.name = location, name
        self.desk: Desk | None = None
        self._owner = _digest(owner_token)

    @property
    def project(self) -> Project[Any] | None:
        return self.desk.project if self.desk else None

    def hold(self, project: Project[Any]) -> None:
        project.waits_for_refits = False  # one person's wait would be everybody's
        self.desk = Desk(project)

    def identify(self, token: str) -> Person | None:
        """Invitations are looked up every time, so that a revoked one stops at once, whichever process revoked it."""
        if secrets.compare_digest(_digest(token), self._owner):
            return Person(None, "owner")
        invitation = self.project and self.project.holder(token)
        return Person(invitation.name, invitation.role) if invitation else None

    def close(self) -> None:
        if self.project:
            self.project.close()


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
