const fs = require('node:fs');
const path = require('node:path');
const { commandTools } = require('./commands.js');
const { loadTools } = require('./plugin.js');
const { Roster } = require('./roster.js');
const { skillTools } = require('./skills.js');

/** @typedef {import('./types').Installed} Installed */
/** @typedef {import('./types').Registry} Registry */

/**
 * Makes the registry show the live generation. It never throws: ClusterSpace
 * forgets which tools a file registered if the file throws.
 * @param {Registry} registry
 * @param {string} current
 * @param {string} self the path of clawd.js
 */
function reload(registry, current, self) {
  const roster = new Roster(registry, self);
  const before = roster.state.loaded;
  roster.state.loaded = new Map();
  roster.clear();

  /** @type {string[]} */
  const problems = [];
  /** @type {(what: string, step: () => void) => void} */
  const attempt = (what, step) => {
    try {
      step();
    } catch (error) {
      problems.push(`${what}: ${error instanceof Error ? error.message : 'it threw a value that is no Error'}`);
      console.error(`[clawd] ${what}:`, error);
    }
  };

  attempt(`cannot read ${current}`, () => {
    // Node's own realpath and require remember where a link led the first time.
    const generation = fs.realpathSync.native(current);
    /** @type {Installed[]} */
    const plugins = JSON.parse(fs.readFileSync(path.join(generation, 'plugins.json'), 'utf8')) ?? [];
    for (const plugin of plugins.filter((p) => p.tools?.length)) {
      attempt(`the tools of plugin ${plugin.name} are not loaded`, () => loadTools(roster, plugin, current, before.get(plugin.name)));
    }
    // A tool file's names are fixed, so those that clawd makes up come after.
    for (const { plugin, tool } of commandTools(plugins, generation)) {
      attempt(`the command ${tool.name} is not offered`, () => roster.offer(plugin, tool));
    }
    for (const tool of skillTools(plugins, generation, problems)) roster.offer({ name: 'clawd' }, tool);
  });
  attempt(`cannot watch ${self}`, () => roster.restoreOnRemoval());
}

module.exports = { reload };
