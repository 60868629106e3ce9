"""Programs that run a command in a container or on another machine."""

import re
from collections.abc import Sequence

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Run
from hookd.model.paths import name_of
from hookd.shell.interpreter import Shell
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed, leading
from hookd.shell.overlay import Entry
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import write_unseen
from hookd.shell.programs.runners import run_helper
from hookd.shell.state import State

DOCKER = leading("H,host= c,context= config= l,log-level=")
COMPOSE = leading("f,file= p,project-name= profile= env-file= project-directory= progress= ansi=")
CONTAINER = leading(
    "v,volume= mount= entrypoint= cidfile= d,detach "
    "other,e,env,env-file,u,user,w,workdir,name,p,publish,expose,network,net,network-alias,ip,ip6,mac-address,dns,"
    "dns-search,dns-option,add-host,h,hostname,domainname,link,platform,pull,restart,runtime,l,label,label-file,"
    "annotation,a,attach,detach-keys,index,m,memory,memory-swap,memory-reservation,shm-size,cpus,c,cpu-shares,"
    "cpuset-cpus,cpu-period,cpu-quota,pids-limit,ulimit,oom-score-adj,gpus,device,tmpfs,volumes-from,volume-driver,"
    "storage-opt,cap-add,cap-drop,security-opt,sysctl,group-add,pid,ipc,uts,userns,cgroupns,cgroup-parent,log-driver,"
    "log-opt,health-cmd,health-interval,health-retries,health-timeout,health-start-period,stop-signal,stop-timeout="
)
OUTPUT = Options("o,output=")
SSH = leading("B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w=")

DOCKER_GROUPS = ("container", "image", "volume", "network", "system")
DOCKER_QUERIES = {"ps", "ls", "images", "logs", "inspect", "version", "info", "stats", "top", "port", "history", "help"}
# Subcommands that change only what the engine itself holds.
DOCKER_CHORES = {"pull", "push", "tag", "stop", "kill", "rm", "rmi", "prune", "down"}

_LOCAL_COMMAND = re.compile(r"(?:proxy|local|knownhosts)command[ =]+(?!none$)(.+)", re.IGNORECASE | re.DOTALL)


def run_elsewhere(run: Invocation, command: Sequence[str]) -> None:
    """Record which programs the command runs. Its folder is unknown, and its files are not this machine's."""
    shell = Shell(run.shell.host, earlier=run.shell)
    shell.files.put("/", Entry(Kind.FOLDER))
    shell.stdin, shell.doubt, shell.scripts = run.stdin, run.shell.doubt, run.shell.scripts
    shell.depth, shell.step, shell.within = run.shell.depth, run.step, run.shell.within
    if command:
        shell.run_program(list(command), State(HOLE, {}), run.source)
    run.shell.effects += [effect for effect in shell.effects if type(effect) is Run]


@program("docker", "podman", "nerdctl", "docker-compose", "podman-compose")
def docker(run: Invocation) -> None:
    words = ["compose", *run.args] if run.name.endswith("compose") else DOCKER.parse(run.args).operands
    is_compose = words[:1] == ["compose"]
    if is_compose or (words and words[0] in DOCKER_GROUPS):
        words = COMPOSE.parse(words[1:]).operands
    action, *rest = words or ["help"]
    if action in ("run", "exec", "create"):
        options = CONTAINER.parse(rest)
        if file := options.value("cidfile"):
            run.write(file)
        run.unknown("the container may write to folders that it shares", _writable_mounts(options))
        run_elsewhere(run, options.values("entrypoint") + options.operands[1:])
    elif action == "cp":
        _copy_out(run, OUTPUT.parse(rest).operands)
    elif action in ("save", "export", "config"):
        for file in OUTPUT.parse(rest).values("o"):
            run.write(file)
    elif action not in DOCKER_QUERIES and action not in DOCKER_CHORES:
        run.unknown("a container may write to folders that it shares")


def _writable_mounts(options: Parsed) -> list[str]:
    sources = []
    for volume in options.values("v"):
        source, *rest = volume.split(":")
        if rest and source.startswith(("/", ".", HOLE)) and "ro" not in rest[-1].split(","):
            sources.append(source)
    for mount in options.values("mount"):
        fields = {key: value for key, _, value in (field.partition("=") for field in mount.split(","))}
        if fields.get("type") == "bind" and fields.get("readonly", fields.get("ro", "false")) in ("false", "0"):
            sources.append(fields.get("source") or fields.get("src", ""))
    return sources


def _copy_out(run: Invocation, operands: list[str]) -> None:
    if len(operands) != 2 or ":" not in operands[0] or operands[1] == "-":
        return
    name, destination = name_of(operands[0].partition(":")[2]), operands[1]
    write_unseen(run, f"{destination}/{name}" if run.is_folder(destination) else destination)


@program("kubectl", "oc")
@takes("n,namespace= c,container= context= kubeconfig= cluster= s,server= f,filename= l,selector= o,output=")
def kubectl(run: Invocation, options: Parsed) -> None:
    action, *rest = options.operands or ["help"]
    if action in ("exec", "run", "debug"):
        run_elsewhere(run, options.split_at_dashes()[1] or rest[1:])
    elif action == "cp":
        _copy_out(run, rest)


@program("ssh")
def ssh(run: Invocation) -> None:
    before = SSH.parse(run.args)
    after = SSH.parse(before.operands[1:])  # options may follow the host
    for log in before.values("E") + after.values("E"):
        run.write(log, append=True)
    for setting in before.values("o") + after.values("o"):
        if local := _LOCAL_COMMAND.fullmatch(setting):
            run_helper(run, local[1])
    if before.operands:
        run_elsewhere(run, ["sh", "-c", " ".join(after.operands)] if after.operands else ["sh"])
