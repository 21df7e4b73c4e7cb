const { AsyncLocalStorage } = require('node:async_hooks');
const fs = require('node:fs');

/** @typedef {import('./types').Installed} Installed */
/** @typedef {import('./types').Scope} Scope */

const shelf = /** @type {Record<symbol, AsyncLocalStorage<Scope | undefined> | undefined>} */ (/** @type {unknown} */ (globalThis));
const storageKey = Symbol.for('clawd.env.1');

/**
 * Replaces process.env, once for the life of the app, by a view that depends on
 * who is asking. Setting the real variables around a call would not do: other
 * code runs at each await. child_process reads process.env, so children follow.
 * @returns {AsyncLocalStorage<Scope | undefined>}
 */
function install() {
  /** @type {AsyncLocalStorage<Scope | undefined>} */
  const storage = new AsyncLocalStorage();
  const real = process.env;
  /** @type {(name: string | symbol) => Scope | undefined} */
  const scopeWith = (name) => (typeof name === 'string' && storage.getStore()?.has(name) ? storage.getStore() : undefined);
  /** @type {(name: string | symbol) => unknown} */
  const get = (name) => {
    const scope = scopeWith(name);
    return scope ? scope.get(String(name)) : Reflect.get(real, name);
  };
  /** @type {(name: string | symbol, value: unknown) => boolean} */
  const set = (name, value) => Boolean(storage.getStore()?.set(String(name), String(value))) || Reflect.set(real, name, value);

  process.env = new Proxy(real, {
    get: (_, name) => get(name),
    has: (_, name) => get(name) !== undefined,
    set: (_, name, value) => set(name, value),
    defineProperty: (_, name, descriptor) => set(name, descriptor.value),
    deleteProperty: (_, name) => Boolean(storage.getStore()?.set(String(name), undefined)) || Reflect.deleteProperty(real, name),
    ownKeys: () => [...new Set([...Object.keys(real), ...(storage.getStore()?.keys() ?? [])])].filter((name) => get(name) !== undefined),
    getOwnPropertyDescriptor(_, name) {
      if (!scopeWith(name)) return Reflect.getOwnPropertyDescriptor(real, name);
      const value = get(name);
      return value === undefined ? undefined : { value, writable: true, enumerable: true, configurable: true };
    },
  });
  return storage;
}

/**
 * Runs fn, and all that it sets going, with a plugin's variables. With no scope it has the app's alone.
 * @template T
 * @param {Scope | undefined} scope
 * @param {() => T} fn
 * @returns {T}
 */
function within(scope, fn) {
  if (scope) shelf[storageKey] ??= install();
  const storage = shelf[storageKey];
  return storage ? storage.run(scope, fn) : fn();
}

/** @param {string} text */
const trimASCII = (text) => text.replace(/^[\t-\r ]+|[\t-\r ]+$/g, '');

/**
 * Gives what a command's launcher reads from the same file.
 * @param {string} name a variable's name: letters, digits and "_"
 * @param {string} file
 */
function readSecret(name, file) {
  const text = trimASCII(new TextDecoder().decode(fs.readFileSync(file)).replaceAll('\r\n', '\n'));
  const assignment = new RegExp(`^(?:export )?${name}=`).exec(text);
  if (!assignment) return text;
  const value = trimASCII(text.slice(assignment[0].length));
  return /^(["'])(.*)\1$/s.exec(value)?.[2] ?? value;
}

/**
 * Reads a plugin's variables into its scope. A secret that cannot be read is unset.
 * @param {Installed} plugin
 * @param {Scope} scope
 * @returns {Error | undefined} why one could not be read
 */
function refresh(plugin, scope) {
  let problem;
  for (const [name, value] of Object.entries(plugin.env ?? {})) scope.set(name, value);
  for (const [name, file] of Object.entries(plugin.secrets ?? {})) {
    let cause = 'it is empty';
    scope.set(name, undefined);
    try {
      scope.set(name, name.endsWith('_FILE') ? file : readSecret(name, file) || undefined);
    } catch (error) {
      cause = /** @type {NodeJS.ErrnoException} */ (error).code ?? 'it cannot be read';
    }
    if (!scope.get(name)) problem ??= new Error(`plugin ${plugin.name} cannot read its secret ${name} from ${file}: ${cause}`);
  }
  return problem;
}

module.exports = { refresh, within };
