"""Which surfaces a run touches. They are worked out here, so that no changed path has to leave the machine."""

from collections import defaultdict
from collections.abc import Sequence

from .addresses import AddressBook, RunAddress
from .combining import SessionReview
from .options import SurfacesOf
from .remotes import Checkouts
from .sessions import Session


class RunSurfaces:
    """A run's surfaces: of what git says that its branch changes, and of what the agents edited on it."""

    def __init__(
        self, sessions: Sequence[Session], addresses: AddressBook, checkouts: Checkouts, surfaces_of: SurfacesOf
    ) -> None:
        self._checkouts = checkouts
        self._surfaces_of = surfaces_of
        self._edited: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for session in sessions:
            for branch, names in session.surfaces.items():
                self._edited[addresses.repository(session, session.workplace), branch].update(names)

    def of_run(self, address: RunAddress, reviews: list[SessionReview]) -> list[str] | None:
        """Return the names, or None if they are unknown. Edits may be only some of the change, so prove no absence."""
        if address.label:
            edited = {name for review in reviews for name in review.session.surfaces.get(address.branch, ())}
            return sorted(edited) or None
        edited = self._edited[address.repo, address.branch]
        changed = self._checkouts.changed_paths(reviews[-1].seen.workplace.folder, address.branch)
        if changed:
            return sorted(edited.union(self._surfaces_of(changed)))
        return sorted(edited) or None
