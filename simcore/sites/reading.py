"""Reads a site's folder. It opens no file, and keeps only what it understands."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from simcore.cluster.conf.reader import read_twin
from simcore.cluster.conf.records import grouped
from simcore.cluster.nodes import node_table
from simcore.cluster.spec import ClusterSpec, NodeGroup
from simcore.datafiles import Document, FileError, Problem, read_yaml
from simcore.errors import InputError
from simcore.programs.application import Application
from simcore.programs.catalogue import check_application
from simcore.programs.environments.lmod.catalogue import Catalogue
from simcore.programs.environments.modules import standard_catalogue
from simcore.shell.material import Stock
from simcore.shell.stocking import stock_of
from simcore.sites.accounting import read_accounting
from simcore.sites.definition import DEFINITION, Definition
from simcore.sites.describing import cluster_warnings, describe
from simcore.sites.folder import CONF, Folder, sort_files
from simcore.sites.listings import Listed, read_listing
from simcore.sites.membership import Accounting, enrol
from simcore.sites.model import Shared, Site
from simcore.sites.privacy import Censor
from simcore.sites.report import Report, counted, some
from simcore.sites.roles import OWN_MODULES
from simcore.sites.software import brings, build_catalogue
from simcore.sites.standins import commands_of
from simcore.sites.storage import read_areas
from simcore.slurm.launch.customs import is_job_folder
from simcore.slurm.launch.rules import check_rule


class Reading(NamedTuple):
    site: Site
    report: Report


def read_site(files: Mapping[str, bytes]) -> Reading:
    """`files` are by their paths in the folder. Raises InputError, naming the file and line."""
    return _Reader(files).read()


def _check_place(source: str, path: str) -> None:
    if path.startswith(("/dev/", "/proc/", "/tmp/", "/usr/bin/", "/bin/", "/home/")):
        raise FileError(Problem(source, 0, "a site cannot put a file there"))


class _Reader:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.report = Report()
        self.folder: Folder = sort_files(files, self.report)
        self.document: Document = read_yaml(self.folder.definition, DEFINITION)
        self.given = self.document.convert(Definition)
        self.known = self._accounting()
        self.censor = Censor(self.known.people)

    @contextmanager
    def _blame(self, *place: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise FileError(self.document.problem(place, str(error))) from None

    def read(self) -> Reading:
        given, censor, listed = self.given, self.censor, self._listed()
        paths = [*self.folder.modulefiles, *(each.full_name for each in listed)]
        censor.spare(name for path in paths for name in path.split("/")[-2:])
        cluster, known = censor.cluster(self._cluster()), censor.accounting(self.known)
        with self._blame("qos"):
            accounts = [censor.name(name.lower()) for name in given.accounts]
            cluster, memberships = enrol(
                cluster, known, accounts, given.qos and censor.name(given.qos)
            )
        for number, rule in enumerate(given.rules):
            with self._blame("rules", number):
                check_rule(rule)
        variables, of_jobs = (
            censor.variables(DEFINITION, {name: str(value) for name, value in each.items()})
            for each in (given.variables, given.job_variables)
        )
        areas = read_areas(given.storage, self.document)
        writable = ("$", "/tmp/", *(area.path.partition("$")[0] for area in areas.values()))
        for name, value in of_jobs.items():
            if is_job_folder(value) and not value.startswith(writable):
                cause = "a job's folder must be in /tmp, or in a path under `storage`"
                raise FileError(self.document.problem(("job_variables", name), cause))
        modules, roles = self._modules(listed, variables)
        rules = tuple(
            replace(
                r, refuse=censor.text(DEFINITION, r.refuse), warn=censor.text(DEFINITION, r.warn)
            )
            for r in given.rules
        )
        stock = self._material()
        for path in given.data:
            _check_place(DEFINITION, path)
        data = {path: censor.text(DEFINITION, url) for path, url in given.data.items()}
        site = Site(
            cluster, memberships, areas,
            Shared(modules, rules, of_jobs), given.addresses, variables, given.modules.load,
            self._lab_files(), roles | self._partition_roles(cluster), stock.key, dict(stock.blobs),
            self._programs(), given.installed, data,
        )  # fmt: skip
        self.folder.drop_others(self.report)
        censor.tell(self.report)
        self.report.understood[:0] = describe(site)
        self.report.warnings[:0] = cluster_warnings(site)
        return Reading(site, self.report)

    def _material(self) -> Stock:
        """A download must keep its bytes, so the uploader is told what it seems to hold."""
        if not (material := self.folder.material):
            return Stock()
        self.report.understood.append(
            f"Material: {counted(len(material), 'file')}, which every student can download. "
            "Nothing is taken out of them, and archives are not searched for names or secrets"
        )
        for what, paths in self.censor.suspects(material).items():
            self.report.warnings.append(
                f"material/ is kept as it is, and seems to hold {what} in {some(paths)}"
            )
        return stock_of(material)

    def _programs(self) -> tuple[Application, ...]:
        for number, application in enumerate(self.given.programs):
            with self._blame("programs", number):
                check_application(application)
                if self.censor.suspects({"": json.encode(application)}):
                    raise InputError("it seems to hold a user's name or a secret; take that out")
        return self.given.programs

    def _accounting(self) -> Accounting:
        known, unused = read_accounting(self.folder.dumps, self.folder.qos_tables)
        for file, unsimulated, cut_short in unused:
            if cut_short:
                advice = "Use `sacctmgr -P show qos`, which cuts nothing"
                self.report.drop(file, f"values that are cut short: {some(cut_short)}. {advice}")
            if unsimulated:
                self.report.drop(file, f"not simulated: {some(unsimulated, 40)}")
        if people := known.people - {"root"}:
            what = f"the names of {counted(len(people), 'user')}, and all descriptions"
            self.report.drop(some(self.folder.dumps), what)
        return known

    def _cluster(self) -> ClusterSpec:
        cluster, unsimulated = read_twin(self.folder.conf, self.folder.include)
        if unsimulated:
            self.report.drop(CONF, f"not simulated: {', '.join(unsimulated)}")
        table, login = node_table(cluster), self.given.login or cluster.login_node
        if login in table.numbers:
            raise FileError(self.document.problem(("login",), f"{login} is a compute node"))
        # A file with a line for each node would make every lab's snapshot large.
        kinds: dict[NodeGroup, NodeGroup] = {}
        nodes = {
            name: kinds.setdefault(replace(group, names=""), group)
            for group, span in table.spans
            for name in table.names_of(span)
        }
        return replace(cluster, nodes=grouped(nodes), login_node=login, network=self.given.network)

    def _listed(self) -> list[Listed]:
        listed = []
        for name, text in self.folder.listings.items():
            listing = read_listing(text)
            listed += listing.modules
            if not listing.modules:
                self.report.drop(
                    name, "it lists no module. Lmod writes to standard error: add 2>&1"
                )
            if listing.cut_short:
                advice = "`module -t spider` lists them all"
                self.report.drop(name, f"the later versions of {some(listing.cut_short)}. {advice}")
        # A folder in someone's home was on the MODULEPATH of whoever made the listing.
        private = [each for each in listed if self.censor.is_private_folder(each.folder)]
        if private:
            self.report.drop("People", f"{counted(len(private), 'module')} of a personal folder")
        return [each for each in listed if not self.censor.is_private_folder(each.folder)]

    def _modules(
        self, listed: list[Listed], variables: dict[str, str]
    ) -> tuple[Catalogue | None, dict[str, str]]:
        given, censor = self.given.modules, self.censor
        own = [each.name for each in self.given.programs]
        for name, stand_in in given.stand_for.items():
            with self._blame("modules", "stand_for", name):
                commands_of(stand_in, own)
        catalogue, roles = None, dict(OWN_MODULES)
        if listed or given.add or self.folder.modulefiles:
            files = {
                path: censor.modulefile(f"modulefiles/{path}", text)
                for path, text in self.folder.modulefiles.items()
            }
            for each in listed:
                each.summary = censor.text("the list of modules", each.summary)
            added = [
                replace(m, variables=censor.variables(DEFINITION, m.variables)) for m in given.add
            ]
            given = replace(given, add=tuple(added))
            catalogue, roles = build_catalogue(files, listed, given, own, variables, self.report)
        whole = catalogue or standard_catalogue()
        with self._blame("modules", "load"):
            brings(whole, variables | whole.variables, given.load)
        for role, names in self.given.roles.items():
            if role in OWN_MODULES:
                with self._blame("roles", role):
                    brings(whole, variables | whole.variables, [*given.load, *names.split()])
                roles[role] = names
        return catalogue, roles

    def _partition_roles(self, cluster: ClusterSpec) -> dict[str, str]:
        roles = {
            r: self.censor.name(n) for r, n in self.given.roles.items() if r not in OWN_MODULES
        }
        for role, name in roles.items():
            if all(each.name != name for each in cluster.partitions):
                cause = f"{CONF} has no partition {name}"
                raise FileError(self.document.problem(("roles", role), cause))
        return {str(role): name for role, name in roles.items()}

    def _lab_files(self) -> dict[str, bytes]:
        named = dict(self.folder.lab_files)
        if self.given.motd:
            named[DEFINITION] = "/etc/motd", self.given.motd.encode()
        files = {}
        for name, (path, content) in named.items():
            _check_place(name, path)
            files[path] = (
                content if b"\0" in content else self.censor.text(name, content.decode()).encode()
            )
        if motd := files.get("/etc/motd"):
            files["/etc/motd"] = motd.rstrip(b"\n") + b"\n"
        return files
