// Runs a gateway, and a model for it to talk to, in a network namespace of their own.
// Usage: node gateway.js <model's port> <gateway's port> <the host's command line>...
const { execFile, execFileSync, spawn } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { EventEmitter, on, once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { serve } = require('./serve.js');

const [modelPort, gatewayPort, node, entry] = process.argv.slice(2);
const patienceMs = 300_000;
execFileSync('ip', ['link', 'set', 'lo', 'up']);

const model = new EventEmitter();
http.createServer(async (request, response) => {
  const body = await text(request);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const choices = [{ index: 0, delta: { role: 'assistant', content: 'Done.' }, finish_reason: 'stop' }];
  response.end(`data: ${JSON.stringify({ id: 'reply', object: 'chat.completion.chunk', choices })}\n\ndata: [DONE]\n\n`);
  model.emit('request', body);
}).listen(Number(modelPort), '127.0.0.1');

spawn(node, [entry, 'gateway', 'run'], { stdio: ['ignore', 1, 2] }).on('exit', () => process.exit(1));

async function listening() {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(200)) {
    const socket = net.connect(Number(gatewayPort), '127.0.0.1');
    if (await once(socket, 'connect').then(() => socket.destroy(), () => false)) return;
  }
  throw new Error('the gateway does not listen');
}

serve({
  async prompt() {
    await listening();
    const id = randomUUID();
    const requests = on(model, 'request', { signal: AbortSignal.timeout(patienceMs) });
    const params = JSON.stringify({ sessionKey: 'agent:main:main', message: id, idempotencyKey: id });
    await promisify(execFile)(node, [entry, 'gateway', 'call', 'chat.send', '--timeout', String(patienceMs), '--params', params]);
    for await (const [body] of requests) {
      if (body.includes(id) && JSON.parse(body).tools) return body;
    }
  },
});
