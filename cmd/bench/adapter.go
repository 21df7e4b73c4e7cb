package main

import (
	"fmt"
	"os/exec"
	"strings"
)

// loadAdapter loads the adapter eight times as ClusterSpace does, and prints the first time and the median of the rest.
const loadAdapter = `
const [file, least] = process.argv.slice(1), tools = new Map(), times = [];
const registry = {
  register: (tool) => tools.set(tool.name, tool), unregister: (name) => tools.delete(name),
  has: (name) => tools.has(name), listDefinitions: () => [...tools.keys()].map((name) => ({ function: { name } })),
};
for (let i = 0; i < 8; i++) {
  const start = performance.now();
  delete require.cache[require.resolve(file)];
  require(file).register(registry);
  times.push(performance.now() - start);
  if (tools.size < least) throw new Error("only " + tools.size + " tools");
  tools.clear();
}
console.log(times.shift().toFixed(1), times.sort((a, b) => a - b)[3].toFixed(1));
`

func timeAdapter(file string, plugins int) (load, reload string) {
	lines := strings.Split(output(exec.Command("node", "-e", loadAdapter, file, fmt.Sprint(plugins))), "\n")
	load, reload, _ = strings.Cut(lines[len(lines)-1], " ")
	return load, reload
}
