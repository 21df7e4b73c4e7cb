const fs = require('node:fs/promises');
const path = require('node:path');

/** @typedef {import('./types').Installed} Installed */
/** @typedef {import('./types').Tool} Tool */
/** @typedef {{ name: string, folder: string, plugin: string, dir: string }} Skill */

const pageBytes = 64 * 1024;
const pageSkills = 100;

/**
 * Returns the tools with which the model finds and reads skills. They read nothing until they are called.
 * @param {Installed[]} plugins
 * @param {string} generation
 * @param {string[]} problems why some tools are missing
 * @returns {Tool[]}
 */
function skillTools(plugins, generation, problems) {
  const skills = plugins.flatMap((plugin) =>
    (plugin.skills ?? []).map((skill) => ({ ...skill, plugin: plugin.name, dir: path.join(generation, 'skills', skill.folder) })));
  if (skills.length === 0) return [];
  const offset = { type: 'number', description: 'The nextOffset of an earlier call, to go on from there.' };
  return [
    {
      name: 'clawd_list_skills',
      description: 'Lists the installed skills: instructions for particular tasks and commands. Look here before starting a task.',
      parameters: { type: 'object', properties: { query: { type: 'string', description: 'Only skills that mention this.' }, offset } },
      run: async (input) => ({ ...(await list(skills, input ?? {})), ...(problems.length > 0 ? { problems } : {}) }),
    },
    {
      name: 'clawd_read_skill',
      description: "Reads a skill's instructions, or another file or folder inside the skill.",
      parameters: {
        type: 'object',
        properties: {
          skill: { type: 'string', description: 'A name from clawd_list_skills.' },
          path: { type: 'string', description: 'Relative to the skill. The default is SKILL.md, and "." lists its files.' },
          offset,
        },
        required: ['skill'],
      },
      run: (input) => read(skills, input ?? {}),
    },
  ];
}

/** @param {unknown} value */
const toOffset = (value) => Math.max(0, Math.floor(Number(value)) || 0);

/**
 * @param {string} file
 * @param {number} offset
 * @returns {Promise<{ content: string, nextOffset?: number }>}
 */
async function readPage(file, offset) {
  const handle = await fs.open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(pageBytes + 1), 0, pageBytes + 1, offset);
    if (bytesRead <= pageBytes) return { content: buffer.toString('utf8', 0, bytesRead) };
    let end = pageBytes;
    while (end > pageBytes - 3 && (buffer[end] & 0xc0) === 0x80) end--; // not inside a character
    return { content: buffer.toString('utf8', 0, end), nextOffset: offset + end };
  } finally {
    await handle.close();
  }
}

/**
 * Returns the description in a skill's frontmatter as one line. ClusterSpace
 * offers no YAML parser, and the model needs only the words.
 * @param {Skill} skill
 */
async function describe(skill) {
  const { content } = await readPage(path.join(skill.dir, 'SKILL.md'), 0);
  const frontmatter = content.replaceAll('\r', '').split('\n---')[0];
  const value = /^description:(.*(?:\n(?:[ \t].*)?(?=\n|$))*)/m.exec(frontmatter)?.[1] ?? '';
  return value.replace(/\s+/g, ' ').trim().replace(/^[>|][-+\d]* /, '').replace(/^(["'])(.*)\1$/, '$2').slice(0, 1024);
}

/**
 * @param {Skill[]} skills
 * @param {Record<string, unknown>} input
 */
async function list(skills, input) {
  const query = String(input.query ?? '').toLowerCase();
  const found = [];
  for (let i = toOffset(input.offset); i < skills.length; i++) {
    if (found.length === pageSkills) return { skills: found, nextOffset: i };
    const { name, plugin } = skills[i];
    const description = await describe(skills[i]);
    if (`${name} ${plugin} ${description}`.toLowerCase().includes(query)) found.push({ name, plugin, description });
  }
  return { skills: found };
}

/**
 * @param {Skill[]} skills
 * @param {Record<string, unknown>} input
 */
async function read(skills, input) {
  const skill = skills.find(({ name }) => name === input.skill) ?? skills.find(({ folder }) => folder === input.skill);
  if (!skill) throw new Error(`there is no skill ${JSON.stringify(input.skill)}; clawd_list_skills has their names`);
  const relative = String(input.path || 'SKILL.md');
  const directory = await fs.realpath(skill.dir);
  const file = await fs.realpath(path.resolve(directory, relative)).catch(() => '');
  if (file !== directory && !file.startsWith(directory + path.sep)) {
    throw new Error(`there is no ${relative} inside the skill ${skill.name}; the path "." lists its files`);
  }
  const info = await fs.stat(file);
  if (info.isDirectory()) {
    const entries = await fs.readdir(file, { withFileTypes: true });
    const start = toOffset(input.offset);
    const end = start + 10 * pageSkills;
    const files = entries.slice(start, end).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
    return { directory, files, ...(end < entries.length ? { nextOffset: end } : {}) };
  }
  const page = await readPage(file, toOffset(input.offset));
  if (page.content.includes('\0')) throw new Error(`${relative} is not text; it is at ${file}`);
  return { directory, ...page };
}

module.exports = { skillTools };
