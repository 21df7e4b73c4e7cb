const crypto = require('node:crypto');
const path = require('node:path');
const { contextGuard } = require('./context.js');
const { refresh, within } = require('./env.js');
const { privateRequire } = require('./modules.js');

/** @typedef {import('./types').Installed} Installed */
/** @typedef {import('./types').Loaded} Loaded */
/** @typedef {import('./types').Registry} Registry */
/** @typedef {import('./types').Scope} Scope */
/** @typedef {import('./types').Tool} Tool */
/** @typedef {InstanceType<typeof import('./roster.js').Roster>} Roster */

/**
 * Registers all the tools in a plugin's files, or throws and registers none. The
 * files run again only if they or the variables changed, so that a switch leaves
 * the other plugins' state and timers alone.
 * @param {Roster} roster
 * @param {Installed} plugin
 * @param {string} current
 * @param {Loaded | undefined} before
 */
function loadTools(roster, plugin, current, before) {
  /** @type {Scope} */
  const scope = new Map();
  if (plugin.commands?.length) scope.set('PATH', [path.join(current, 'bin'), process.env.PATH].filter(Boolean).join(path.delimiter));
  refresh(plugin, scope);
  const inputs = JSON.stringify([plugin.tools, plugin.override, plugin.secrets, [...scope]]);
  const key = crypto.createHash('sha256').update(inputs).digest('hex');

  const loaded = before?.key === key ? before : runFiles(roster, plugin, key, scope.size > 0 ? scope : undefined);
  for (const name of loaded.claims.keys()) roster.check(plugin, name);
  for (const [name, tool] of loaded.claims) roster.place(plugin, name, tool);
  roster.state.loaded.set(plugin.name, loaded);
}

/**
 * @param {Roster} roster
 * @param {Installed} plugin
 * @param {string} key
 * @param {Scope | undefined} scope
 * @returns {Loaded}
 */
function runFiles(roster, plugin, key, scope) {
  /** @type {Loaded} */
  const loaded = { key, claims: new Map() };
  const registry = registryFor(roster, plugin, loaded, scope);
  const load = privateRequire();
  within(scope, () => {
    for (const file of plugin.tools ?? []) {
      const exported = load(file);
      const holder = [exported, exported?.default].find((it) => typeof it?.register === 'function');
      const register = holder ? holder.register.bind(holder) : exported?.default ?? exported;
      if (typeof register !== 'function') {
        console.warn(`[clawd] ${file} of plugin ${plugin.name} exports no register function`);
        continue;
      }
      Promise.resolve(register(registry)).catch((error) => {
        console.error(`[clawd] the tools of plugin ${plugin.name} are not loaded:`, error);
        if (roster.state.loaded.get(plugin.name) !== loaded) return;
        roster.state.loaded.delete(plugin.name);
        for (const name of loaded.claims.keys()) roster.release(name);
      });
    }
  });
  return loaded;
}

/**
 * Returns the registry as a plugin sees it. While its files load, changes are only noted.
 * @param {Roster} roster
 * @param {Installed} plugin
 * @param {Loaded} loaded
 * @param {Scope | undefined} scope
 * @returns {Registry}
 */
function registryFor(roster, plugin, loaded, scope) {
  const { claims } = loaded;
  const context = scope && contextGuard(scope);

  /** @type {(name: string, tool: Tool | null) => void} */
  const claim = (name, tool) => {
    if (roster.state.loaded.get(plugin.name) === loaded) {
      // A throw from a plugin's timer would take the app down.
      try {
        roster.check(plugin, name);
      } catch (error) {
        console.error(`[clawd] plugin ${plugin.name}:`, error);
        return;
      }
      within(undefined, () => roster.place(plugin, name, tool));
    }
    claims.set(name, tool);
  };
  /** @type {(name: string) => boolean} */
  const has = (name) => (claims.has(name) ? claims.get(name) !== null : roster.has(name));

  return {
    register(tool) {
      const { name, description, parameters } = tool;
      if (typeof tool.run !== 'function') throw new Error(`the tool ${name} has no run function`);
      /** @type {Tool['run']} */
      const run = (args, ctx) => {
        const problem = scope && refresh(plugin, scope);
        if (problem) throw problem;
        return within(scope, () => tool.run(args, context ? context.guard(ctx) : ctx));
      };
      claim(name, { ...tool, name, description, parameters, run });
    },
    unregister(name) {
      const had = has(name);
      if (had) claim(name, null);
      return had;
    },
    has,
    listDefinitions: () => [
      ...roster.registry.listDefinitions().filter((definition) => !claims.has(definition.function.name)),
      ...[...claims.values()].flatMap((tool) =>
        tool ? [{ type: /** @type {const} */ ('function'), function: { name: tool.name, description: tool.description, parameters: tool.parameters } }] : []),
    ],
    dispatch: (name, args, ctx) => within(undefined, () => roster.registry.dispatch(name, args, context ? context.unwrap(ctx) : ctx)),
  };
}

module.exports = { loadTools };
