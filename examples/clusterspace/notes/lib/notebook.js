const fs = require('node:fs/promises');

// clawd refuses to install the plugin unless this is wired.
const file = String(process.env.NOTES_PATH);

/** @param {string} text */
async function add(text) {
  const line = `- ${new Date().toISOString().slice(0, 10)} ${text.replace(/\s+/g, ' ').trim()}`;
  await fs.appendFile(file, `${line}\n`);
  return { saved: line };
}

/** @param {string} query */
async function find(query) {
  const text = await fs.readFile(file, { encoding: 'utf8', flag: 'a+' });
  return { notes: text.split('\n').filter((line) => line && line.toLowerCase().includes(query.toLowerCase())).slice(-50) };
}

module.exports = { add, find };
