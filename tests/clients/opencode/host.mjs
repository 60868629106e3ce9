// Plays OpenCode's part: loads a plug-in, calls its hooks with the steps on stdin, and prints what came of them.
import { readFileSync } from "node:fs"

const { source, steps, parents } = JSON.parse(readFileSync(0, "utf8"))
const seen = { steps: [], toasts: [], prompts: [] }
const client = {
  session: {
    get: async ({ path: { id } }) => ({ data: { id, parentID: parents[id] } }),
    promptAsync: async ({ body }) => seen.prompts.push(body),
  },
  tui: { showToast: async ({ body }) => seen.toasts.push(body.message) },
}
const [plugin, ...others] = Object.values(await import(`data:text/javascript,${encodeURIComponent(source)}`))
if (others.length) throw new Error("more than one export")
const hooks = await plugin({ client, directory: process.cwd() })
for (const { hook, input, output, pause } of steps) {
  if (pause) await new Promise((resolve) => setTimeout(resolve, pause))
  try {
    await hooks[hook]?.(input, output)
    seen.steps.push({ output })
  } catch (error) {
    seen.steps.push({ thrown: error.message })
  }
}
await hooks.dispose()
console.log(JSON.stringify(seen))
