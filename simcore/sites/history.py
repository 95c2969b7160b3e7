"""The cluster on which a site's history is replayed.

Unlike a lab's, it keeps the real names of users and accounts, because the recorded jobs use them.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from simcore.cluster.conf.reader import Twin, read_twin
from simcore.sites.accounting import read_accounting
from simcore.sites.folder import sort_files
from simcore.sites.membership import describing
from simcore.sites.report import Report


def twin_of(files: Mapping[str, bytes]) -> Twin:
    folder, report = sort_files(files, Report()), Report()
    known = read_accounting(folder.dumps, folder.qos_tables, report)
    cluster, unsimulated = read_twin(folder.conf, folder.include)
    cluster = replace(describing(cluster, known), associations=tuple(known.associations))
    dropped = (line.replace(": not simulated: ", ": ") for line in report.dropped)
    return Twin(cluster, (*unsimulated, *dropped))
