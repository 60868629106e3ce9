"""Programs that run a command in a container or on another machine."""

import re
from collections.abc import Iterator
from posixpath import normpath

from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.invocation import Invocation
from hookd.shell.machines import Machine, Mount, run_elsewhere
from hookd.shell.options import Options, Parsed, leading
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import write_unseen
from hookd.shell.programs.runners import run_helper

DOCKER = leading("H,host= c,context= config= l,log-level=")
COMPOSE = leading("f,file= p,project-name= profile= env-file= project-directory= progress= ansi=")
CONTAINER = leading(
    "v,volume= mount= entrypoint= cidfile= d,detach i,interactive t,tty "
    "e,env= w,workdir= volumes-from= "
    "other,env-file,u,user,name,p,publish,expose,network,net,network-alias,ip,ip6,mac-address,dns,"
    "dns-search,dns-option,add-host,h,hostname,domainname,link,platform,pull,restart,runtime,l,label,label-file,"
    "annotation,a,attach,detach-keys,index,m,memory,memory-swap,memory-reservation,shm-size,cpus,c,cpu-shares,"
    "cpuset-cpus,cpu-period,cpu-quota,pids-limit,ulimit,oom-score-adj,gpus,device,tmpfs,volume-driver,"
    "storage-opt,cap-add,cap-drop,security-opt,sysctl,group-add,pid,ipc,uts,userns,cgroupns,cgroup-parent,log-driver,"
    "log-opt,health-cmd,health-interval,health-retries,health-timeout,health-start-period,stop-signal,stop-timeout="
)
OUTPUT = Options("o,output=")
SSH = leading("B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w=")
SSH_WITHOUT_INPUT = ("n", "N", "f", "G", "O", "Q", "V", "W")

DOCKER_GROUPS = ("container", "image", "volume", "network", "system")
DOCKER_QUERIES = {"ps", "ls", "images", "logs", "inspect", "version", "info", "stats", "top", "port", "history", "help"}
# Subcommands that change only what the engine itself holds.
DOCKER_CHORES = {"pull", "push", "tag", "stop", "kill", "rm", "rmi", "prune", "down"}
# The program that an image hands its arguments to, by the last part of the image's name.
ENTRY_POINTS = {"aws-cli": "aws", "opentofu": "tofu"} | {
    name: name for name in ("git", "terraform", "kubectl", "helm", "rclone", "restic", "mc", "flyway", "dbmate", "curl")
}

_LOCAL_COMMAND = re.compile(r"(?:proxy|local|knownhosts)command[ =]+(?!none$)(.+)", re.IGNORECASE | re.DOTALL)


@program("docker", "podman", "nerdctl", "docker-compose", "podman-compose")
def docker(run: Invocation) -> None:
    engine = DOCKER.parse(["compose", *run.args] if run.name.endswith("compose") else run.args)
    words = engine.operands
    is_compose = words[:1] == ["compose"]
    if is_compose or (words and words[0] in DOCKER_GROUPS):
        words = COMPOSE.parse(words[1:]).operands
    action, *rest = words or ["help"]
    if action in ("run", "exec", "create"):
        options = CONTAINER.parse(rest)
        address = engine.value("H") or run.variable("DOCKER_HOST") or ""
        mounts = list(_mounts(run, options, is_local=not address.startswith("ssh://")))
        is_attached = (is_compose or options.has("i")) and not options.has("d") and action != "create"
        _run_in_container(
            run, options, mounts, is_from_image=action != "exec" and not is_compose, is_attached=is_attached
        )
    elif action == "cp":
        _copy_out(run, OUTPUT.parse(rest).operands)
    elif action in ("save", "export", "config"):
        for file in OUTPUT.parse(rest).values("o"):
            run.write(file)
    elif action not in DOCKER_QUERIES and action not in DOCKER_CHORES:
        run.unknown("a container may write to folders that it shares")


def _run_in_container(
    run: Invocation, options: Parsed, mounts: list[Mount], *, is_from_image: bool, is_attached: bool
) -> None:
    if file := options.value("cidfile"):
        run.write(file)
    shared = [mount.source for mount in mounts if mount.source and mount.is_writable]
    run.unknown("the container may write to folders that it shares", shared)
    name, *command = options.operands or [""]
    usual = ENTRY_POINTS.get(name_of(name.partition("@")[0]).partition(":")[0], "") if is_from_image else ""
    entry_point = options.value("entrypoint") if options.has("entrypoint") else usual
    # An image's own working folder is not known. Where the current folder is mounted, it is usually that.
    guess = next((mount.target for mount in mounts if mount.source == run.path(".")), HOLE)
    folder = options.value("w") or guess
    settings = (setting.partition("=") for setting in options.values("e"))
    container = Machine(
        "container",
        name,
        folder=normpath(folder) if folder.startswith("/") else HOLE,
        environment={key: value if equals else run.variable(key) or HOLE for key, equals, value in settings},
        mounts=mounts,
        is_disposable=is_from_image and not options.has("volumes-from"),
    )
    if entry_point:
        command.insert(0, entry_point)
    elif not command and options.has("i") and options.has("t"):
        command = ["sh"]  # the usual command of an image that is given a terminal
    run_elsewhere(run, command, container, has_terminal=is_attached)


def _mounts(run: Invocation, options: Parsed, *, is_local: bool) -> Iterator[Mount]:
    def mount(source: str, target: str, is_bind: bool, is_writable: bool) -> Mount:
        run.shell.met_hole |= HOLE in source
        return Mount(
            normpath(f"/{target.lstrip('/')}"), run.path(source) if is_bind and is_local else None, is_writable
        )

    for volume in options.values("v"):
        source, *rest = volume.split(":")
        if rest:
            yield mount(source, rest[0], source.startswith(("/", ".")), "ro" not in rest[-1].split(","))
    for text in options.values("mount"):
        fields = {key: value for key, _, value in (field.partition("=") for field in text.split(","))}
        if source := fields.get("source", fields.get("src", "")):
            target = fields.get("target") or fields.get("dst") or fields.get("destination", "")
            is_writable = fields.get("readonly", fields.get("ro", "false")) in ("false", "0")
            yield mount(source, target, fields.get("type") == "bind", is_writable)


def _copy_out(run: Invocation, operands: list[str]) -> None:
    if len(operands) != 2 or ":" not in operands[0] or operands[1] == "-":
        return
    name, destination = name_of(operands[0].partition(":")[2]), operands[1]
    write_unseen(run, f"{destination}/{name}" if run.is_folder(destination) else destination)


@program("kubectl", "oc")
@takes("n,namespace= c,container= context= kubeconfig= cluster= s,server= f,filename= l,selector= o,output=")
def kubectl(run: Invocation, options: Parsed) -> None:
    action, *rest = options.operands or ["help"]
    if action in ("exec", "run", "debug", "rsh"):
        pod = Machine("pod", "".join(rest[:1]), is_disposable=action == "run")
        # `oc rsh` takes no `--`, so the command's options are not its own.
        unmarked = run.args[run.args.index(rest[0]) + 1 :] if action == "rsh" and rest else rest[1:]
        run_elsewhere(run, options.split_at_dashes()[1] or unmarked, pod)
    elif action == "cp":
        _copy_out(run, rest)


@program("ssh", "autossh")
def ssh(run: Invocation) -> None:
    before = SSH.parse(run.args[2:] if run.name == "autossh" and run.args[:1] == ["-M"] else run.args)
    after = SSH.parse(before.operands[1:])  # options may follow the host
    for log in before.values("E") + after.values("E"):
        run.write(log, append=True)
    for setting in before.values("o") + after.values("o"):
        if local := _LOCAL_COMMAND.fullmatch(setting):
            run_helper(run, local[1])
    if before.operands:
        command = ["sh", "-c", " ".join(after.operands)] if after.operands else ["sh"]
        user, _, host = before.operands[0].rpartition("@")
        has_terminal = user != "git" and not (before.has(*SSH_WITHOUT_INPUT) or after.has(*SSH_WITHOUT_INPUT))
        run_elsewhere(run, command, Machine("host", host), has_terminal=has_terminal)
