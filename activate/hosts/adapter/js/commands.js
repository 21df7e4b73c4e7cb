const { spawn } = require('node:child_process');
const os = require('node:os');
const path = require('node:path');
const { within } = require('./env.js');

/** @typedef {import('./types').Installed} Installed */
/** @typedef {import('./types').Tool} Tool */

const defaultSeconds = 60;
const maxSeconds = 600;
const maxOutputBytes = 64 * 1024;
/** How long to wait for more output after the exit. A server that the command started may hold the pipes for good. */
const drainMs = 100;

const parameters = {
  type: 'object',
  properties: {
    args: { type: 'array', items: { type: 'string' }, description: 'The arguments, one an item. There is no shell, so do not quote them.' },
    stdin: { type: 'string', description: 'Text for its standard input.' },
    cwd: { type: 'string', description: 'The folder to run in. The default is the home directory.' },
    timeout_seconds: { type: 'number', description: `The default is ${defaultSeconds}, and the most is ${maxSeconds}.` },
  },
};

/**
 * Returns a tool for each command, named after it. Those whose names need no change come first, and so keep them.
 * @param {Installed[]} plugins
 * @param {string} generation
 * @returns {{ plugin: Installed, tool: Tool }[]}
 */
function commandTools(plugins, generation) {
  const bin = path.join(generation, 'bin');
  const tools = plugins.flatMap((plugin) => {
    const skills = (plugin.skills ?? []).slice(0, 3).map((skill) => skill.name).join(', ');
    const about = [plugin.description?.slice(0, 500), skills && `First read how to use it with clawd_read_skill: ${skills}.`];
    return (plugin.commands ?? []).map((name) => ({
      plugin,
      tool: {
        name,
        description: [`Runs the command ${name}.`, ...about].filter(Boolean).join(' ').slice(0, 1024),
        parameters,
        // The command's launcher sets its variables, and it inherits no other plugin's.
        run: (/** @type {Record<string, unknown> | undefined} */ input) => within(undefined, () => run(bin, name, input ?? {})),
      },
    }));
  });
  const isOdd = (/** @type {{ tool: Tool }} */ { tool }) => Number(/[^\w-]/.test(tool.name));
  return tools.sort((a, b) => isOdd(a) - isOdd(b));
}

/**
 * Keeps the start of a stream, and counts the rest.
 * @param {import('node:stream').Readable} stream
 * @returns {() => string} ends the capture
 */
function capture(stream) {
  /** @type {Buffer[]} */
  const chunks = [];
  let total = 0;
  stream.on('data', (/** @type {Buffer} */ chunk) => {
    if (total < maxOutputBytes) chunks.push(chunk.subarray(0, maxOutputBytes - total));
    total += chunk.length;
  });
  return () => {
    // The pipe stays open and drained, as closing it would kill a server that logs to it.
    /** @type {import('node:net').Socket} */ (stream).unref();
    return Buffer.concat(chunks).toString() + (total > maxOutputBytes ? `\n[${total - maxOutputBytes} more bytes were left out]` : '');
  };
}

/**
 * @param {string} bin
 * @param {string} command
 * @param {Record<string, unknown>} input
 * @returns {Promise<object>}
 */
function run(bin, command, input) {
  const args = input.args ?? [];
  if (!Array.isArray(args) || args.some((arg) => !['string', 'number', 'boolean'].includes(typeof arg))) {
    throw new Error('args must be an array of strings, such as ["search", "two words"]');
  }
  const asked = Number(input.timeout_seconds);
  const seconds = asked > 0 ? Math.min(asked, maxSeconds) : defaultSeconds;
  const cwd = path.resolve(os.homedir(), String(input.cwd ?? '').replace(/^~(\/|$)/, ''));
  const env = { ...process.env, PATH: [bin, process.env.PATH].filter(Boolean).join(path.delimiter) };

  return new Promise((resolve, reject) => {
    // In a process group of its own, so that the timeout ends its children too.
    const child = spawn(path.join(bin, command), args.map(String), { cwd, env, detached: true });
    child.on('error', (error) => reject(new Error(`cannot run ${command} in ${cwd}: ${error.message}`)));
    const { pid } = child;
    if (pid === undefined) return;
    const [stdout, stderr] = [capture(child.stdout), capture(child.stderr)];
    child.stdin.on('error', () => {}); // a command need not read its input
    child.stdin.end(String(input.stdin ?? ''));

    let timedOut = false;
    let timer = setTimeout(() => {
      timedOut = true;
      try {
        process.kill(-pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    }, seconds * 1000);
    const finish = () => {
      clearTimeout(timer);
      const { exitCode, signalCode } = child;
      const failure = timedOut ? `timed out after ${seconds} s` : signalCode ? `was ended by ${signalCode}` : exitCode && `exited with ${exitCode}`;
      resolve({ success: !failure, exitCode, stdout: stdout(), stderr: stderr(), ...(failure ? { error: `${command} ${failure}` } : {}) });
    };
    child.on('close', finish);
    child.on('exit', () => {
      clearTimeout(timer);
      // Timers run before reads, so a busy app gets one more turn to read the pipes.
      timer = setTimeout(() => setImmediate(finish), drainMs);
    });
  });
}

module.exports = { commandTools };
