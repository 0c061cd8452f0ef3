"""Who may use a file, and giving another file to the same people and no others.

Plain permissions are treated as an access control list (ACL) of three entries, as Linux treats them; see acl(5).
"""

import errno
import os
import stat
import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_, or_
from pathlib import Path

READ = 4
WRITE = 2
SEARCH = 1
# Linux keeps an ACL in an extended attribute: a version, then a tag, rights and an id for each entry, in order.
_ACL = "system.posix_acl_access"
_VERSION = struct.pack("<I", 2)
_ENTRY = struct.Struct("<HHI")
_NO_ID = 2**32 - 1
_NAMED_USER, _NAMED_GROUP = 2, 8
_OWNER = (1, _NO_ID)
_GROUP = (4, _NO_ID)
_MASK = (16, _NO_ID)
_OTHERS = (32, _NO_ID)
# How the system says that this user, or this file system, cannot set such a thing at all.
_CANNOT_BE_SET = (errno.EPERM, errno.EACCES, errno.EINVAL, errno.ENOTSUP, errno.ENOSYS, errno.ENODATA)

Rights = dict[tuple[int, int], int]  # (tag, id) → READ | WRITE | SEARCH


@dataclass(frozen=True)
class Access:
    """A file's access is its owner, its group and the rights of each entry of its ACL."""

    owner: int
    group: int
    rights: Rights

    @classmethod
    def of(cls, path: Path) -> "Access":
        """Read a file's ACL, or its plain permissions if it has none."""
        status = path.stat()
        rights = _plain(status.st_mode)
        if acl := _attributes(path).get(_ACL):
            rights = {(tag, who): allowed for tag, allowed, who in _ENTRY.iter_unpack(acl[len(_VERSION) :])}
        return cls(status.st_uid, status.st_gid, rights)

    @classmethod
    def private(cls) -> "Access":
        """Let only the current user read and write."""
        return cls(os.geteuid(), os.getegid(), _plain(0o600))

    def for_side_file(self) -> "Access":
        """Let the same people read and write, and always the owner. Nobody may execute."""
        rights = {entry: allowed & (READ | WRITE) for entry, allowed in self.rights.items()}
        return replace(self, rights=rights | {_OWNER: READ | WRITE})

    def for_folder(self) -> "Access":
        """Let whoever may read the file also enter the folder."""
        rights = self.for_side_file().rights
        return replace(self, rights={entry: each | SEARCH if each & READ else each for entry, each in rights.items()})

    def give_to(self, descriptor: int) -> None:
        """Make an open file as open as this, or less so where the system does not allow the same."""
        status = os.fstat(descriptor)
        if os.geteuid() not in (0, status.st_uid):  # a colleague's file, which only they can change
            return
        if status.st_gid != self.group:
            _try(os.fchown, descriptor, -1, self.group)
        if status.st_uid != self.owner:
            _try(os.fchown, descriptor, self.owner, -1)
        status = os.fstat(descriptor)
        if sys.platform == "linux":
            if _try(os.setxattr, descriptor, _ACL, _encode(self._rights_under(status.st_uid, status.st_gid))):
                return
            _try(os.removexattr, descriptor, _ACL)  # one inherited from the folder
        _try(os.fchmod, descriptor, self._mode_under(status.st_gid) | status.st_mode & stat.S_ISGID)

    def _rights_under(self, owner: int, group: int) -> Rights:
        """The same rights for a file of this owner and group. An owner or group that was lost gets a named entry."""
        if (owner, group) == (self.owner, self.group):
            return self.rights
        mask = self.rights.get(_MASK, READ | WRITE | SEARCH)
        rights = {entry: allowed & mask for entry, allowed in self.rights.items() if entry != _MASK}
        rights[_OWNER] = self.rights[_OWNER]
        rights[_OTHERS] = self.rights[_OTHERS]
        if owner != self.owner:
            rights[_NAMED_USER, self.owner] = rights[_OWNER]
        if group != self.group:
            rights[_NAMED_GROUP, self.group] = rights.get((_NAMED_GROUP, self.group), 0) | rights[_GROUP]
            rights[_GROUP] = reduce(and_, rights.values())  # its members could be anybody
        masked = (allowed for entry, allowed in rights.items() if entry not in (_OWNER, _OTHERS))
        # Linux ignores an ACL whose mask is empty, so the mask also covers what others may do.
        return rights | {_MASK: reduce(or_, masked, rights[_OTHERS])}

    def _mode_under(self, group: int) -> int:
        """Permissions for a file that can have no ACL. If they cannot be the same, others get the least anybody had."""
        if group == self.group and _MASK not in self.rights:
            return self.rights[_OWNER] << 6 | self.rights[_GROUP] << 3 | self.rights[_OTHERS]
        least = reduce(and_, self.rights.values())
        return self.rights[_OWNER] << 6 | least << 3 | least


def hand_over(old: Path, new: Path) -> None:
    """Give a file the access and the other extended attributes, such as an NFSv4 ACL, of the one that it replaces."""
    with new.open("rb") as file:
        Access.of(old).give_to(file.fileno())
        if sys.platform == "linux":
            for name, value in _attributes(old).items():
                if name != _ACL:
                    _try(os.setxattr, file.fileno(), name, value)


def _attributes(path: Path) -> dict[str, bytes]:
    if sys.platform != "linux":
        return {}
    try:
        return {name: os.getxattr(path, name) for name in os.listxattr(path)}
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}


def _plain(mode: int) -> Rights:
    return {_OWNER: mode >> 6 & 7, _GROUP: mode >> 3 & 7, _OTHERS: mode & 7}


def _encode(rights: Rights) -> bytes:
    return _VERSION + b"".join(_ENTRY.pack(tag, allowed, who) for (tag, who), allowed in sorted(rights.items()))


def _try(change: Callable[..., None], *arguments: object) -> bool:
    """Make a change to a file, and say whether the system allowed it. Trouble such as a full disk is raised."""
    try:
        change(*arguments)
    except OSError as error:
        if error.errno not in _CANNOT_BE_SET:
            raise
        return False
    return True
