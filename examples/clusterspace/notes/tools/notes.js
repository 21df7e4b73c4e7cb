const notebook = require('../lib/notebook.js');

/** @param {{ register(tool: object): void }} registry */
function register(registry) {
  registry.register({
    name: 'save_note',
    description: 'Saves a short note for later chats.',
    parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    run: (/** @type {{ text: string }} */ { text }) => notebook.add(text),
  });
  registry.register({
    name: 'find_notes',
    description: 'Returns the last 50 notes that contain the query, or the last 50 of all.',
    parameters: { type: 'object', properties: { query: { type: 'string' } } },
    run: (/** @type {{ query?: string }} */ { query }) => notebook.find(query ?? ''),
  });
}

module.exports = { register };
