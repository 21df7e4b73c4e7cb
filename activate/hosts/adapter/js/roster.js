const crypto = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

/** @typedef {import('./types').Installed} Installed */
/** @typedef {import('./types').Registry} Registry */
/** @typedef {import('./types').State} State */
/** @typedef {import('./types').Tool} Tool */

/** ClusterSpace passes names on unchecked, and one bad name fails every request to the model. */
const validName = /^[A-Za-z0-9_-]{1,64}$/;

/** Roster makes every change to ClusterSpace's registry, and can undo them all. */
class Roster {
  /**
   * @param {Registry} registry
   * @param {string} self the path of clawd.js
   */
  constructor(registry, self) {
    this.registry = registry;
    this.self = self;
    const shelf = /** @type {Record<symbol, State | undefined>} */ (/** @type {unknown} */ (globalThis));
    /** @type {State} */
    this.state = shelf[Symbol.for(`clawd.state.1:${self}`)] ??= { placed: new Map(), displaced: new Map(), loaded: new Map() };
  }

  /**
   * @param {string} name
   * @returns {Tool | undefined} undefined also where the registry keeps its tools to itself
   */
  #peek(name) {
    const { tools } = this.registry;
    return tools instanceof Map ? tools.get(name) : undefined;
  }

  /** @param {string} name */
  #belongsToApp(name) {
    return this.state.displaced.has(name) || (this.registry.has(name) && !this.state.placed.has(name));
  }

  /**
   * Reports whether the registry has a tool, or is about to get it back.
   * @param {string} name
   */
  has(name) {
    return this.registry.has(name) || (this.state.displaced.has(name) && !this.state.placed.has(name));
  }

  /** Takes out all of clawd's tools. */
  clear() {
    this.state.watcher?.close();
    for (const name of this.state.placed.keys()) this.release(name);
  }

  /**
   * Takes out one of clawd's tools, and puts back what it displaced.
   * @param {string} name
   */
  release(name) {
    const { placed, displaced } = this.state;
    const ours = placed.get(name)?.tool;
    const now = this.#peek(name);
    placed.delete(name);
    if (now && now !== ours) {
      displaced.delete(name); // another tool file has taken the name since
      return;
    }
    const wasThere = this.registry.unregister(name);
    // The loader takes a name that appears while clawd.js loads for one of ours,
    // and would remove it next time. So a tool that is absent now returns just after.
    if (wasThere) this.#restore(name);
    else if (displaced.has(name)) queueMicrotask(() => this.#restore(name));
  }

  /** @param {string} name */
  #restore(name) {
    const { placed, displaced } = this.state;
    if (!displaced.has(name) || placed.has(name)) return;
    const original = displaced.get(name);
    displaced.delete(name);
    if (original) this.registry.register(original);
    else console.warn(`[clawd] restart ClusterSpace to get its own ${name} back`);
  }

  /**
   * Throws unless the plugin may have the name.
   * @param {Installed} plugin
   * @param {unknown} name
   */
  check(plugin, name) {
    if (typeof name !== 'string' || !validName.test(name)) {
      throw new Error(`the tool name ${JSON.stringify(name)} must be 1 to 64 letters, digits, "_" or "-"`);
    }
    const owner = this.state.placed.get(name)?.plugin;
    if (owner !== undefined && owner !== plugin.name) {
      throw new Error(`plugin ${owner} has a tool named ${name} too; disable one of the two in clawd.hcl`);
    }
    if (this.#belongsToApp(name) && !plugin.override?.includes(name)) {
      throw new Error(`ClusterSpace already has a tool named ${name}; to replace it, add override = ["${name}"] to the plugin's block in clawd.hcl`);
    }
  }

  /**
   * Registers a tool under a name that has passed check, or with null removes it.
   * @param {Installed} plugin
   * @param {string} name
   * @param {Tool | null} tool
   */
  place(plugin, name, tool) {
    const { placed, displaced } = this.state;
    if (this.#belongsToApp(name) && !displaced.has(name)) displaced.set(name, this.#peek(name));
    placed.set(name, { plugin: plugin.name, tool });
    this.registry.unregister(name);
    if (tool) this.registry.register(tool);
  }

  /**
   * Registers a tool under the first free name: its own, that with the plugin's in front, or that with a hash.
   * @param {Installed} plugin
   * @param {Tool} tool
   */
  offer(plugin, tool) {
    const clean = (/** @type {string} */ text) => text.replace(/[^A-Za-z0-9_-]/g, '_');
    const isFree = (/** @type {string} */ name) =>
      validName.test(name) && !this.state.placed.has(name) && (!this.#belongsToApp(name) || plugin.override?.includes(name));
    const long = clean(`${plugin.name}_${tool.name}`);
    let name = [clean(tool.name), long].find(isFree);
    for (let salt = 0; !name; salt++) {
      const hash = crypto.createHash('sha256').update(`${salt}/${plugin.name}/${tool.name}`).digest('hex');
      name = [`${long.slice(0, 55)}_${hash.slice(0, 8)}`].find(isFree);
    }
    this.place(plugin, name, { ...tool, name });
  }

  /** When clawd.js is deleted, the loader removes only the names that it saw appear. This does the rest. */
  restoreOnRemoval() {
    this.state.watcher = fs.watch(path.dirname(this.self), { persistent: false }, () => {
      if (fs.existsSync(this.self)) return;
      this.state.loaded = new Map();
      this.clear();
    });
    this.state.watcher.on('error', (error) => console.error(`[clawd] cannot watch ${this.self}:`, error));
  }
}

module.exports = { Roster };
