/** A tool as ClusterSpace's registry takes it. */
export interface Tool {
  name: string;
  description: string;
  parameters: object;
  run(args: any, ctx: any): unknown;
}

export interface Definition {
  type: 'function';
  function: Omit<Tool, 'run'>;
}

export interface Registry {
  register(tool: Tool): void;
  unregister(name: string): boolean;
  has(name: string): boolean;
  listDefinitions(): Definition[];
  dispatch(name: string, args: object, ctx: unknown): Promise<unknown>;
  /** Private to ClusterSpace, and the only way to get a built-in back. */
  tools?: unknown;
}

/** An item of a generation's plugins.json. */
export interface Installed {
  name: string;
  description?: string;
  commands?: string[];
  skills?: { folder: string; name: string }[];
  env?: Record<string, string>;
  secrets?: Record<string, string>;
  override?: string[];
  tools?: string[];
}

/** A plugin's view of process.env, over the app's. An undefined value hides the app's. */
export type Scope = Map<string, string | undefined>;

/** A plugin's tools by name. null takes away one of the app's. */
export type Claims = Map<string, Tool | null>;

/** A plugin whose tool files have run. */
export interface Loaded {
  /** Differs whenever running them again could give another result. */
  key: string;
  claims: Claims;
}

/** What outlives one copy of clawd.js. */
export interface State {
  /** What clawd has put in the registry, and for which plugin. */
  placed: Map<string, { plugin: string; tool: Tool | null }>;
  /** The app's tools that a plugin displaced; undefined where the registry would not give one up. */
  displaced: Map<string, Tool | undefined>;
  loaded: Map<string, Loaded>;
  watcher?: import('node:fs').FSWatcher;
}
