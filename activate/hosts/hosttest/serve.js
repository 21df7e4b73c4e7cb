const fs = require('node:fs');
const readline = require('node:readline');

/**
 * Answers each line of stdin, [method, ...args], on descriptor 3. The host has stdout to itself.
 * @param {Record<string, (...args: any[]) => Promise<unknown>>} methods
 */
async function serve(methods) {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [method, ...args] = JSON.parse(line);
    const reply = await methods[method](...args).then((value) => ({ value }), (error) => ({ error: String(error) }));
    fs.writeFileSync(3, `${JSON.stringify(reply)}\n`);
  }
  process.kill(0, 'SIGKILL'); // the test is gone, and this process group is the script's own
}

module.exports = { serve };
