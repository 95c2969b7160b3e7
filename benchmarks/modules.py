"""The CPU time of `module` on a site with 3,000 modules, in a hierarchy of three levels."""

from time import process_time

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import printed, type_lines
from simcore.lab.setup import Setup, create_lab
from simcore.programs.environments.lmod.catalogue import Catalogue
from simcore.programs.environments.lmod.spider import survey

MODULEFILE = """
help([==[{name} is one of many packages, and has a help text of an ordinary length.]==])
whatis("Description: The package {name}")
local root = pathJoin("/apps", myModuleFullName())
conflict("{name}")
{needs}
for _, part in ipairs({{"bin", "lib", "include"}}) do
    prepend_path(part:upper() .. "_PATH", pathJoin(root, part))
end
setenv("ROOT_" .. string.upper(myModuleName()), root)
"""
LINES = (
    "module load gcc openmpi", "module load mpi40", "module list", "module load gcc/12",
    "module avail", "module avail core7", "module spider", "module spider mpi40/2",
    "module keyword package", "module load nosuch", "module purge",
)  # fmt: skip


def site() -> Catalogue:
    """`mpi40` depends on forty other modules."""
    files, folders = {}, [("/mf/Core", "core")]
    for gcc in (12, 13):
        opens = 'prepend_path("MODULEPATH", "{}")'.format
        files[f"/mf/Core/gcc/{gcc}.lua"] = opens(f"/mf/gcc{gcc}")
        files[f"/mf/gcc{gcc}/openmpi/5.lua"] = opens(f"/mf/mpi{gcc}")
        folders += [(f"/mf/gcc{gcc}", "lib"), (f"/mf/mpi{gcc}", "mpi")]
    for folder, stem in folders:
        for number in range(200):
            others = range(number) if number == 40 else ()
            needs = "\n".join(f'depends_on("{stem}{other}")' for other in others)
            for version in (1, 2, 3):
                text = MODULEFILE.format(name=f"{stem}{number}", needs=needs)
                files[f"{folder}/{stem}{number}/{version}.lua"] = text
    return Catalogue(files, {"MODULEPATH": "/mf/Core"})


def main() -> None:
    start = process_time()
    catalogue = survey(site())
    print(f"{process_time() - start:8.3f} s  surveying {len(catalogue.facts)} modulefiles, once")
    lab, _ = create_lab(Setup(builtin_cluster("campus")))
    lab.world.kernel.attach(catalogue)
    type_lines(lab, "export MODULEPATH=/mf/Core; module list")
    for line in LINES:
        start = process_time()
        output = printed(type_lines(lab, line))
        assert "too much" not in output, output
        print(f"{process_time() - start:8.3f} s  {line} ({len(output.splitlines())} lines)")


if __name__ == "__main__":
    main()
