"""The cluster on which a site's history is replayed.

Unlike a lab's, it keeps the real names of users and accounts, because the recorded jobs use them.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from simcore.cluster.conf.reader import read_twin
from simcore.cluster.twin import Twin
from simcore.sites.accounting import read_accounting
from simcore.sites.folder import sort_files
from simcore.sites.membership import describing
from simcore.sites.report import Report, some


def twin_of(files: Mapping[str, bytes]) -> Twin:
    folder = sort_files(files, Report())
    known, unused = read_accounting(folder.dumps, folder.qos_tables)
    cluster, unsimulated = read_twin(folder.conf, folder.include)
    cluster = replace(describing(cluster, known), associations=tuple(known.associations))
    for file, keys, cut_short in unused:
        unsimulated += tuple(f"{key} ({file})" for key in keys)
        if cut_short:
            unsimulated += (f"values that are cut short in {file} ({some(cut_short)})",)
    return Twin(cluster, unsimulated)
