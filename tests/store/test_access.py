"""Who may read and write a store does not change when it is published, and its side files follow it."""

import errno
import os
import stat
import struct
import sys

import pytest

from breakeven.store import reading
from breakeven.store.access import Access
from breakeven.store.writing import publisher, spool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these ACLs are Linux's")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files to others")
ACL, NO_ID = "system.posix_acl_access", 2**32 - 1
OWNER, COLLEAGUE, TEAM, OTHER_TEAM = 5001, 5002, 6001, 6002


def acl(owner, colleague, group, mask):
    entries = [(1, owner, NO_ID), (2, colleague, COLLEAGUE), (4, group, NO_ID), (16, mask, NO_ID), (32, 0, NO_ID)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)


def set_acl(path, value, name=ACL):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        pytest.skip(f"no ACLs here: {error}")


def refuse(code):
    def refused(*_):
        raise OSError(code, os.strerror(code))

    return refused


def allowed(path, user, group):
    """What the system itself lets this user do with the file."""
    folder = os.open(path.parent, os.O_RDONLY)
    groups = os.getgroups()
    os.setgroups([])
    os.setegid(group)
    os.seteuid(user)
    try:
        rights = {"r": os.R_OK, "w": os.W_OK}
        return "".join(
            k for k, right in rights.items() if os.access(path.name, right, dir_fd=folder, effective_ids=True)
        )
    finally:
        os.seteuid(0)
        os.setegid(0)
        os.setgroups(groups)
        os.close(folder)


def test_the_acl_is_kept_and_the_side_files_get_it(store):
    reading.make_ready(store)
    store.write(older := store.folder / "older.json", "{}")
    set_acl(store.path, acl(6, 4, 0, 4))
    publisher.publish(store)
    spool.append(store, runs=[])
    for file in (store.path, older, store.folder / "publish.lock", *spool.waiting(store)):
        assert os.getxattr(file, ACL) == acl(6, 4, 0, 4)
    for folder in (store.folder, store.spool):
        assert os.getxattr(folder, ACL) == acl(7, 5, 0, 5)


def test_an_acl_that_was_taken_off_does_not_come_back_from_the_folder(store, tmp_path):
    set_acl(tmp_path, acl(7, 7, 5, 7), "system.posix_acl_default")
    reading.make_ready(store)
    os.removexattr(store.path, ACL)
    store.path.chmod(0o640)
    publisher.publish(store)
    spool.append(store, runs=[])
    assert [path for path in tmp_path.rglob("*") if ACL in os.listxattr(path)] == []
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o640


@as_root
def test_the_owner_and_group_are_kept_and_the_side_files_get_them(store, tmp_path):
    reading.make_ready(store)
    os.chown(store.path, OWNER, TEAM)
    publisher.publish(store)
    spool.append(store, runs=[])
    assert {(path.stat().st_uid, path.stat().st_gid) for path in tmp_path.rglob("*")} == {(OWNER, TEAM)}


@as_root
@pytest.mark.parametrize("has_acls", [True, False])
@pytest.mark.parametrize("mode", [0o660, 0o640, 0o604, 0o664, "acl"])
def test_a_file_whose_owner_and_group_cannot_be_kept_is_open_to_nobody_new(tmp_path, monkeypatch, mode, has_acls):
    tmp_path.chmod(0o755)
    old, new = tmp_path / "old", tmp_path / "new"
    for file, owner, group in ((old, OWNER, TEAM), (new, 0, OTHER_TEAM)):
        file.touch(0o600)
        os.chown(file, owner, group)
    if mode == "acl":
        set_acl(old, acl(6, 6, 0, 4))
    else:
        old.chmod(mode)
    monkeypatch.setattr(os, "fchown", refuse(errno.EPERM))
    if not has_acls:
        monkeypatch.setattr(os, "setxattr", refuse(errno.ENOTSUP))
    with new.open() as file:
        Access.of(old).give_to(file.fileno())
    for user in (OWNER, COLLEAGUE, 5003):
        for group in (TEAM, OTHER_TEAM, 6003):
            assert set(allowed(new, user, group)) <= set(allowed(old, user, group))
            if has_acls and group != OTHER_TEAM:
                assert allowed(new, user, group) == allowed(old, user, group)
