const { within } = require('./env.js');

/** @typedef {import('./types').Scope} Scope */

/**
 * Returns a function that wraps a tool's ctx, so that the app's own code runs
 * without the plugin's variables. A terminal opened through ctx.ptyManager would
 * otherwise inherit the secrets. Callbacks that the tool passes in get them back.
 * @param {Scope} scope
 */
function contextGuard(scope) {
  /** @type {WeakMap<object, unknown>} one wrapper each, so that off(listener) matches on(listener) */
  const inward = new WeakMap();
  /** @type {WeakMap<object, object>} */
  const guarded = new WeakMap();

  /** @type {(value: any) => unknown} */
  const pass = (value) => {
    if (typeof value === 'function' && !inward.has(value)) {
      inward.set(value, new Proxy(value, { apply: (fn, self, args) => within(scope, () => Reflect.apply(fn, self, args)) }));
    }
    return inward.get(value) ?? value;
  };

  /** @type {(target: any, isRoot: boolean) => unknown} */
  const guard = (target, isRoot) => {
    if (typeof target !== 'object' || target === null) return target;
    let proxy = guarded.get(target);
    if (!proxy) {
      // A copy stands behind the proxy, as one may not misreport a frozen target's members.
      proxy = /** @type {object} */ (new Proxy(Object.isFrozen(target) ? { ...target } : target, {
        get(_, name) {
          const value = Reflect.get(target, name);
          if (typeof value === 'function' && name !== 'constructor') {
            return (/** @type {unknown[]} */ ...args) => within(undefined, () => value.apply(target, args.map(pass)));
          }
          // Electron's own functions take the window only as it is.
          return isRoot && name !== 'window' ? guard(value, false) : value;
        },
        set: (_, name, value) => Reflect.set(target, name, value),
      }));
      guarded.set(target, proxy);
      inward.set(proxy, target);
    }
    return proxy;
  };

  return { guard: (/** @type {unknown} */ ctx) => guard(ctx, true), unwrap: pass };
}

module.exports = { contextGuard };
