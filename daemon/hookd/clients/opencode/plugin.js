// hookd's plug-in for OpenCode. `hookd install` writes this file, and `hookd uninstall` removes it.
// It holds no policy: it sends what happens to hookd, and applies the reply.
// OpenCode silently skips a file that exports anything but functions, and its stdout is not for plug-ins.

import { execFile } from "node:child_process"
import { lstatSync, readFileSync } from "node:fs"
import { connect } from "node:net"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import { isMainThread } from "node:worker_threads"

const SETUP = {}
const BEFORE = "tool.execute.before"
// The interactive UI runs plug-ins in a worker. `opencode run` exits as soon as its session is idle.
const IS_ONE_SHOT = isMainThread && process.argv.includes("run")

/** Read anew for each event, since an install can move the socket and an uninstall takes it away. */
function socketPath() {
  const script = readFileSync(join(homedir(), SETUP.wrapper), "utf8")
  const [, quoted, plain] = script.match(/^ *exec .* (?:'([^']*)'|([^ ']+)) "\$@"$/m)
  const path = quoted ?? plain
  const folder = lstatSync(dirname(path))
  if (!folder.isDirectory() || folder.uid !== process.geteuid() || folder.mode & 0o077) {
    throw new Error(`${dirname(path)} is not a private folder of this user`)
  }
  return path
}

/** The body of the daemon's verdict. Rejects when there is none. */
function postToSocket(payload, environment) {
  const variables = SETUP.forwarded.filter((name) => name in environment).map((name) => `${name}=${environment[name]}`)
  const head = [
    `POST ${SETUP.route} HTTP/1.0`,
    `Hookd-Environment: ${Buffer.from(variables.join("\0")).toString("hex")}`,
    `Content-Length: ${Buffer.byteLength(payload)}`,
  ]
  return new Promise((resolve, reject) => {
    const socket = connect(socketPath())
    const deadline = setTimeout(() => socket.destroy(), SETUP.deadlineSeconds * 1000)
    let received = ""
    socket.setEncoding("utf8")
    socket.on("data", (chunk) => {
      if (chunk.startsWith(SETUP.stillWorking)) deadline.refresh()
      received += chunk
    })
    socket.on("error", reject)
    socket.on("close", () => {
      clearTimeout(deadline)
      const answer = received.replaceAll(SETUP.stillWorking, "")
      const [, length, body] = answer.match(/^HTTP\S+ 200 .*?\r\nContent-Length: (\d+).*?\r\n\r\n(.*)/s) ?? []
      if (length && Number(length) === Buffer.byteLength(body)) resolve(body)
      else reject(new Error("the daemon gave no verdict"))
    })
    socket.write(`${head.join("\r\n")}\r\n\r\n${payload}`)
  })
}

/** The entry that other clients run for every event. It starts the daemon, or else answers in its place. */
function runEntry(command, payload, environment) {
  const options = { cwd: "/", env: environment, timeout: SETUP.entrySeconds * 1000, maxBuffer: Infinity }
  return new Promise((resolve, reject) => {
    const entry = execFile("/bin/sh", ["-c", command], options, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim() || `its entry ended with ${error.signal ?? error.code}`))
      else resolve(stdout)
    })
    entry.stdin.on("error", () => {}) // An entry may answer without reading.
    entry.stdin.end(payload)
  })
}

export const Hookd = async ({ client, directory }) => {
  let config = {}
  const sessions = new Map()

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, { id, openCalls: new Map(), backlog: Promise.resolve() })
    return sessions.get(id)
  }

  async function rootOf(session) {
    session.info ??= (await client.session.get({ path: { id: session.id }, throwOnError: true })).data
    return session.info.parentID ? rootOf(sessionOf(session.info.parentID)) : session
  }

  function tellUser(message) {
    client.tui.showToast({ body: { title: "hookd", message, variant: "warning", duration: 15000 } }).catch(() => {})
    if (isMainThread) process.stderr.write(`hookd: ${message}\n`)
  }

  async function replyTo(name, session, fields) {
    const root = await rootOf(session)
    const agent = root === session ? {} : { agent_id: session.id, agent_type: session.info.agent }
    const common = { session_id: root.id, cwd: directory, mcp_servers: Object.keys(config.mcp ?? {}) }
    const payload = `${JSON.stringify({ hook_event_name: name, ...common, ...agent, ...fields })}\n`
    const environment = { ...process.env, ...(config.shell && { SHELL: config.shell }) }
    const entry = name === BEFORE ? SETUP.guardingEntry : SETUP.entry
    const reply = await postToSocket(payload, environment).catch(() => runEntry(entry, payload, environment))
    return JSON.parse(reply || "{}")
  }

  /** hookd's reply. A failure refuses a call that is about to run, and is only reported at any other event. */
  async function send(name, session, fields = {}) {
    const reply = await replyTo(name, session, fields).catch(({ message }) =>
      name === BEFORE
        ? { refusal: `hookd could not check this call: ${message}` }
        : { notice: `hookd did not see this event: ${message}` },
    )
    if (reply.notice) tellUser(reply.notice)
    return reply
  }

  /** OpenCode does not wait for its `event` hook, so the session's next hook does. That keeps events in order. */
  function enqueue(session, work) {
    session.backlog = session.backlog.then(work).catch(({ message }) => tellUser(message))
  }

  async function finish(session, message) {
    const { prompt } = await send("session.idle", session, { message, is_sent_back: session.isSentBack })
    session.isSentBack = Boolean(prompt) && !IS_ONE_SHOT
    if (session.isSentBack) {
      const { agent, variant, providerID, modelID } = message
      const parts = [{ type: "text", text: prompt, synthetic: true }]
      const body = { agent, variant, model: { providerID, modelID }, parts }
      await client.session.promptAsync({ path: { id: session.id }, body, throwOnError: true })
    }
  }

  /** The fields that end a call. It has run since its last permission prompt was answered, or else since its start. */
  function endOf(session, callID, tool, args) {
    const { since } = session.openCalls.get(callID) ?? {}
    session.openCalls.delete(callID)
    return { call_id: callID, tool_name: tool, tool_input: args ?? {}, duration_ms: since && performance.now() - since }
  }

  const listeners = {
    "session.created": (session, { info }) => Object.assign(session, { info, isNew: true }),
    "session.compacted": (session) => enqueue(session, () => send("session.compacted", session)),
    "message.updated": (session, { info }) => {
      if (info.role === "assistant") session.lastMessage = info
    },
    "message.part.updated": (session, { part: { callID, tool, state } }) => {
      if (state?.status !== "error" || !session.openCalls.has(callID)) return
      const call = { ...endOf(session, callID, tool, state.input), error: state.error }
      enqueue(session, () => send("message.part.updated", session, call))
    },
    "permission.asked": (session, { id, tool }) => session.openCalls.get(tool?.callID)?.prompts.add(id),
    "permission.replied": (session, { requestID }) => {
      for (const call of session.openCalls.values()) if (call.prompts.has(requestID)) call.since = performance.now()
    },
    "session.idle": (session) => {
      const message = session.lastMessage
      session.lastMessage = undefined
      enqueue(session, () => finish(session, message))
    },
  }

  return {
    config: async (loaded) => {
      config = loaded
    },

    event: async ({ event: { type, properties } }) => listeners[type]?.(sessionOf(properties.sessionID), properties),

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = sessionOf(sessionID)
      await session.backlog
      const start = session.hasStarted ? {} : await send("session.start", session, { is_new: session.isNew })
      session.hasStarted = true
      const reply = await send("chat.message", session, { parts, is_busy: session.openCalls.size > 0 })
      const text = [start.context, reply.context].filter(Boolean).join("\n\n")
      const id = `prt_hookd_${message.id}`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    [BEFORE]: async ({ sessionID, callID, tool }, { args }) => {
      const session = sessionOf(sessionID)
      await session.backlog
      const { refusal } = await send(BEFORE, session, { call_id: callID, tool_name: tool, tool_input: args ?? {} })
      if (refusal !== undefined) throw new Error(refusal)
      session.openCalls.set(callID, { since: performance.now(), prompts: new Set() })
    },

    "tool.execute.after": async ({ sessionID, callID, tool, args }, result) => {
      const session = sessionOf(sessionID)
      const call = { ...endOf(session, callID, tool, args), result }
      await session.backlog
      const reply = await send("tool.execute.after", session, call)
      if (reply.result) Object.assign(result, reply.result)
    },

    dispose: async () => {
      await Promise.all([...sessions.values()].map((session) => session.backlog))
      const started = [...sessions.values()].filter((session) => session.hasStarted && !session.info?.parentID)
      await Promise.all(started.map((session) => send("dispose", session)))
    },
  }
}
