// Loads tool files as ClusterSpace does. Usage: node clusterspace.js <tools folder>
const { execFileSync } = require('node:child_process');
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { serve } = require('./serve.js');

/** @typedef {import('../adapter/js/types').Tool} Tool */

const folder = process.argv[2];
/** @type {Map<string, Tool>} */
const tools = new Map();

const registry = {
  // Without it, the registry is one that offers no way to get a built-in back.
  tools: process.env.SEALED_REGISTRY ? undefined : tools,
  register: (/** @type {Tool} */ tool) => void tools.set(tool.name, tool),
  unregister: (/** @type {string} */ name) => tools.delete(name),
  has: (/** @type {string} */ name) => tools.has(name),
  listDefinitions: () => [...tools.values()].map(({ name, description, parameters }) => ({ type: 'function', function: { name, description, parameters } })),
  /** @type {(name: string, args: object, ctx: object) => Promise<object>} */
  async dispatch(name, args, ctx) {
    try {
      const tool = tools.get(name);
      if (!tool) throw new Error(`no tool ${name}`);
      return { ok: true, result: await tool.run(args, ctx) };
    } catch (error) {
      return { ok: false, error: /** @type {Error} */ (error).message };
    }
  },
};

const childEnv = () => execFileSync('/usr/bin/env', { encoding: 'utf8' });
const context = { ptyManager: Object.assign(new EventEmitter(), { spawn: childEnv }), state: {} };
registry.register({ name: 'browser_navigate', description: 'A built-in.', parameters: {}, run: () => 'built-in' });
registry.register({ name: 'app_env', description: "What the app's children inherit.", parameters: {}, run: childEnv });

/** @type {Map<string, string[]>} the names that appeared while a file loaded */
const appeared = new Map();

/** @param {string} name */
function sync(name) {
  const file = path.join(folder, name);
  for (const tool of appeared.get(name) ?? []) tools.delete(tool);
  appeared.delete(name);
  if (!name.endsWith('.js') || !fs.existsSync(file)) return;
  const known = new Set(tools.keys());
  try {
    delete require.cache[require.resolve(file)];
    require(file)(registry);
    appeared.set(name, [...tools.keys()].filter((tool) => !known.has(tool)));
  } catch (error) {
    console.error(`cannot load ${name}:`, error);
  }
}

fs.mkdirSync(folder, { recursive: true });
fs.readdirSync(folder).forEach(sync);
const events = new EventEmitter();
fs.watch(folder, (_, name) => {
  sync(String(name));
  events.emit(String(name));
});

let marks = 0;
/** Events come in order, so once that of a new file is in, all earlier changes are too. */
async function settle() {
  const name = `.mark-${marks++}`;
  const seen = once(events, name, { signal: AbortSignal.timeout(60_000) });
  fs.writeFileSync(path.join(folder, name), '');
  await seen;
  await fs.promises.rm(path.join(folder, name));
}

serve({
  tools: () => settle().then(() => [...tools.keys()].sort()),
  /** @param {{ name: string, args?: object }[]} calls */
  call: (calls) => settle().then(() => Promise.all(calls.map(({ name, args }) => registry.dispatch(name, args ?? {}, context)))),
});
