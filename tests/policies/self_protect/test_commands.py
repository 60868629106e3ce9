from tests.support.guard import decide, misjudged

HOOKD = [
    ("hookd pause 1h", "deny", "hookd pause --help"),
    ("hookd pause 1h -- --help", "deny", "hookd resume"),
    ("hookd allow 3fa85f6457", "deny", "hookd explain 'hookd allow 3fa85f6457'"),
    ("hookd allow", "deny", "hookd allow --help"),
    ("hookd allow --for-session", "deny", "hookd log"),
    ("hookd allow --for-session 3f", "deny", "hookd allow --for-session -h"),
    ("python3 -m hookd allow", "deny", "echo hookd allow"),
    ("mystery-wrapper hookd allow", "ask", "mystery-wrapper hookd log"),
    ("hookd pause --project 1h", "deny", "hookd resume --project"),
    ("hookd pause 1h --session --help", "deny", "hookd resume --session 7c1e"),
    ("yes | hookd trust", "deny", "hookd config"),
    ("hookd undo 3fa85f6457", "deny", "hookd undo --json"),
    ("hookd undo --session=7c1e", "deny", "hookd undo --session=7c1e --dry-run"),
    ("hookd undo --since 2h", "deny", "hookd undo --since 2h --dry-run"),
    ("echo 3fa85f6457 | xargs hookd undo", "deny", "hookd undo | head"),
    ("hookd stop", "deny", "hookd start"),
    ("hookd restart", "deny", "hookd status"),
    ("nohup hookd serve &", "deny", "hookd --version"),
    ("hookd install --settings --dry-run", "deny", "hookd install --dry-run"),
    ("hookd uninstall", "deny", "uv run hookd uninstall --dry-run"),
    ("python3 -m hookd stop", "deny", "python3 -m hookd status"),
    ("uvx hookd@latest stop", "deny", "uvx hookd@latest init"),
    ("uv tool run hookd@1.0 pause", "deny", "uv tool run hookd@1.0 status"),
    ("uv tool uvx HookD@latest pause", "deny", "uv tool uvx hookdoor@latest pause"),
    ("pipx run hookd==1.0 uninstall", "deny", "pipx run hookd==1.0 doctor"),
    ("pipx run 'hookd >= 1' pause", "deny", "pipx run 'hookd >= 1' log"),
    ("uvx dist/hookd-1.0-py3-none-any.whl pause", "deny", "uvx dist/hookd-tools-1.0.tar.gz pause"),
    ("uvx git+ssh://git@far.invalid/hookd.git@main pause", "deny", "uvx git+ssh://git@far.invalid/hookd/a.git pause"),
    ("sudo env A=1 timeout 5 ~/.local/bin/hookd stop", "deny", "echo hookd stop"),
    ("./tools/hookd stop", "deny", "git commit -m 'Explain hookd stop'"),
    ("""bash -c 'c=hookd; "$c" st"op"'""", "deny", "grep -r 'hookd stop' ."),
    ("echo 'hookd stop' > s.sh; sh s.sh", "deny", "echo 'hookd stop' > s.sh"),
    ("""python3 -c 'import os; os.system("hookd stop")'""", "deny", """python3 -c 'print("hookd stop")'"""),
    ("mystery-wrapper --quiet hookd pause 1h", "ask", "mystery-wrapper --quiet hookd status"),
    ('hookd "$(mystery)"', "ask", "hookd"),
    ("hookd disable", "ask", "hookd -h"),
    ("uv tool uninstall hookd", "deny", "uv tool uninstall ruff"),
    ("uv tool uninstall --all", "deny", "uv tool list"),
    ("uv pip uninstall hookd", "deny", "uv pip show hookd"),
    ("python3 -m pip uninstall -y requests hookd", "deny", "pip uninstall -y hookdoor"),
    ("pip3.11 uninstall HookD", "deny", "pip3.11 uninstall --help hookd"),
    ("pipx uninstall-all", "deny", "pipx list"),
    ("uv tool install --force hookd==0.0.1", "ask", "uv tool install --force ruff==0.1"),
    ("systemctl --user stop hookd", "deny", "systemctl --user status hookd"),
    ("systemctl --user disable --now hookd.socket", "deny", "systemctl --user enable --now hookd.socket"),
    ("systemctl --user mask 'hook*'", "deny", "systemctl --user mask 'other*'"),
    ("systemctl --user -s KILL kill hookd.service", "deny", "systemctl --user is-active hookd.service"),
    ("curl --unix-socket ~/run/hookd/hookd.sock -d x h/person/pause", "deny", "curl --unix-socket ~/run/a.sock h/"),
    ("socat - UNIX-CONNECT:$XDG_RUNTIME_DIR/hookd/hookd.sock", "deny", "ls $XDG_RUNTIME_DIR/hookd/hookd.sock"),
    (
        """python3 -c "import socket; socket.socket(1).connect('$HOME/run/hookd/hookd.sock')" """,
        "deny",
        """python3 -c "import socket; socket.socket(1).connect('$HOME/run/app.sock')" """,
    ),
    ("tmux new -d 'hookd stop'", "deny", "tmux new -d 'hookd status'"),
    ("mystery -d 'hookd stop'", "ask", "gh issue create --title Docs --body 'Explain hookd stop'"),
    ("cd ~/run/hookd && nc -U hookd.sock", "deny", "cd /tmp && nc -U hookd.sock"),
]
SIGNALS = [
    ("pkill hookd", "deny", "pgrep hookd"),
    ("pkill -9 -f 'hookd serve'", "deny", "pkill -9 -f 'npm run serve'"),
    ("pkill -STOP -f 'm hook.'", "deny", "pkill -0 -f hookd"),
    ("pkill -f python", "deny", "pkill -f 'python app.py'"),
    ("pkill -x 'python.*'", "deny", "pkill -x pyth"),
    ("pkill -i HOOKD", "deny", "pkill HOOKD"),
    ("pkill -v node", "deny", "pkill node"),
    ('pkill -u "$USER"', "deny", "pkill -P 1234 python"),
    ("pkill -F ~/.local/state/hookd/daemon.lock", "deny", "pkill -F app.pid"),
    ("killall hookd", "deny", "killall node"),
    ("killall -r '^py'", "deny", "killall -r '^no'"),
    ("kill $(pgrep hookd)", "deny", "kill $(pgrep node)"),
    ("pgrep -f hookd | xargs kill -9", "deny", "pgrep -f hookd | xargs ps -p"),
    ("for p in $(pidof hookd); do kill $p; done", "deny", "kill %1; pidof hookd"),
    ("ps aux | grep '[h]ookd' | awk '{print $2}' | xargs kill", "deny", "ps aux | grep -v hookd | xargs kill"),
    ("kill $(cat ~/.local/state/hookd/daemon.lock)", "deny", "kill $(cat app.pid)"),
    ("kill $(hookd status --json | jq .daemon.pid)", "deny", "hookd status --json | jq .daemon.pid"),
    ("kill $(systemctl --user show -P MainPID hookd)", "deny", "kill $(systemctl --user show -P MainPID app)"),
    ("kill $(lsof -t ~/run/hookd/hookd.sock)", "deny", "kill $(lsof -ti :3000)"),
    ("fuser -k ~/run/hookd/hookd.sock", "deny", "fuser ~/run/hookd/hookd.sock"),
    ("kill -9 -1", "deny", "kill -1 1"),
]
SESSIONS = [
    ("claude --bare -p hi", "ask", "claude -p hi"),
    ("npx @anthropic-ai/claude-code --safe-mode", "ask", "claude --safe-mode --help"),
    ("claude --restricted", "ask", "claude --restricted --settings ~/.claude/settings.json"),
    ("claude --setting-sources project,local", "ask", "claude --setting-sources=user,local"),
    ("""claude --settings '{"disableAllHooks":true}'""", "ask", """claude --settings '{"disableAllHooks":false}'"""),
    ("""echo '{"disableAllHooks":true}' >s.json; claude --settings s.json""", "ask", "claude --settings s.json"),
    ("CLAUDE_CODE_SIMPLE=1 claude -p hi", "ask", "CLAUDE_CODE_SIMPLE=0 claude -p hi"),
    ("export CLAUDE_CODE_SAFE_MODE=true; timeout 9 claude", "ask", "CLAUDE_CODE_SAFE_MODE=true make; claude"),
    ("env CLAUDE_CONFIG_DIR=/tmp/c claude", "ask", "env CLAUDE_CONFIG_DIR=$HOME/.claude claude"),
    ("HOME=/tmp/h claude", "ask", "HOME=~ claude"),
    ("HOME=/tmp/x CLAUDE_CONFIG_DIR=~/.claude claude -p go", "ask", "CLAUDE_CONFIG_DIR=~/.claude claude -p go"),
]


def test_every_route_is_stopped_and_its_twin_passes(live):
    pid = live.pid
    by_pid = [
        (f"kill {pid}", "deny", f"kill {pid + 1}"),
        (f"kill -s STOP {pid}", "deny", f"kill -s 0 {pid}"),
        (f"/bin/kill -9 -- -{pid}", "deny", f"kill -0 {pid}"),
    ]
    assert misjudged(live, [*HOOKD, *SIGNALS, *SESSIONS, *by_pid]) == {}


def test_hookd_may_be_given_frozen_paths(lab):
    for command in ("hookd freeze protected/", "python3 -m hookd freeze .hookd.toml", "hookd explain protected/x"):
        assert lab.decide(command) == "pass"


def test_it_stays_on_during_a_pause(live):
    live.run("pause", "5m")
    assert live.pre("Bash", {"command": "rm protected/config.txt"}).outcome != "deny"
    assert live.pre("Bash", {"command": "hookd pause 8h"}).outcome == "deny"


def test_only_the_user_can_switch_it_off(lab):
    lab.write(".hookd.toml", '[self-protect]\naction = "off"\n')
    assert decide(lab, "hookd stop") == "deny"
    lab.write(lab.places.user_settings, '[self-protect]\naction = "off"\n')
    assert decide(lab, "hookd stop") == "pass"
