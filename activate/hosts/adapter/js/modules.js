const Module = require('node:module');
const path = require('node:path');

/**
 * Returns a require for absolute paths that has a cache of its own. In the app's
 * cache, two plugins from one repo would share a module, and with it whatever
 * the module read from process.env. It would also keep old versions for good.
 * @returns {(file: string) => any}
 */
function privateRequire() {
  /** @type {Map<string, Module>} */
  const cache = new Map();

  /** @type {(file: string, parent?: Module) => unknown} */
  function load(file, parent) {
    const cached = cache.get(file);
    if (cached) return cached.exports;
    const loading = /** @type {Module & { load(file: string): void }} */ (new Module(file, parent));
    loading.require = (id) => {
      const resolved = Module.isBuiltin(id) ? id : Module.createRequire(file).resolve(id);
      // Node's and Electron's modules have no path, and an addon can be loaded only once.
      return path.isAbsolute(resolved) && !resolved.endsWith('.node') ? load(resolved, loading) : Module.prototype.require.call(loading, id);
    };
    cache.set(file, loading);
    try {
      loading.load(file);
    } catch (error) {
      cache.delete(file);
      throw error;
    }
    return loading.exports;
  }

  return (file) => load(file);
}

module.exports = { privateRequire };
