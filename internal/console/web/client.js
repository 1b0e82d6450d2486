// The server, as one token sees it. The token lives in this object and nowhere else.

const revision = "2026-07-28";

/**
 * @typedef {object} Schema The part of JSON Schema that sqlgate's tools use.
 * @property {string} [type]
 * @property {string} [format]
 * @property {string} [description]
 * @property {string[]} [enum]
 * @property {unknown} [default]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 *
 * @typedef {{name: string, description?: string, inputSchema: Schema, annotations?: {readOnlyHint?: boolean}}} Tool
 * @typedef {{blocks: string[], isError: boolean, ecid: string, millis: number}} Reply
 */

export class Client {
  #token;
  #refused;

  /** @param {string} token @param {(why: Error) => void} refused is told when the server stops accepting the token. */
  constructor(token, refused) {
    this.#token = token;
    this.#refused = refused;
  }

  /** Puts the token into text that the user is copying. @param {string} text @param {string} placeholder */
  withToken(text, placeholder) {
    return text.replaceAll(placeholder, this.#token);
  }

  /** @returns {Promise<Tool[]>} */
  async tools() {
    return (await this.#rpc("tools/list", {})).result.tools;
  }

  /**
   * Calls a tool, once.
   * @param {string} name @param {object} args @param {AbortSignal} [signal] cancels the statement
   * @returns {Promise<Reply>}
   */
  async call(name, args, signal) {
    const start = performance.now();
    const { result, ecid } = await this.#rpc("tools/call", { name, arguments: args }, signal);
    const blocks = /** @type {{text: string}[]} */ (result.content).map((block) => block.text);
    return { blocks, isError: Boolean(result.isError), ecid, millis: performance.now() - start };
  }

  /** The text of a call that is expected to succeed. @param {string} name @param {object} args @param {AbortSignal} [signal] */
  async text(name, args, signal) {
    const { blocks, isError } = await this.call(name, args, signal);
    if (isError) throw new Error(blocks.join("\n"));
    return blocks.join("\n");
  }

  /** Reads one of the console's own endpoints. @param {string} path @param {AbortSignal} [signal] */
  async get(path, signal) {
    return (await this.#fetch(path, { signal })).json();
  }

  /** @param {string} method @param {{name?: string, arguments?: object}} params @param {AbortSignal} [signal] */
  async #rpc(method, params, signal) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": revision,
      "io.modelcontextprotocol/clientInfo": { name: "sqlgate-console", version: "1" },
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const response = await this.#fetch("../mcp", {
      method: "POST",
      signal,
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }),
      headers: {
        "Content-Type": "application/json",
        Accept: "application/json, text/event-stream",
        "MCP-Protocol-Version": revision,
        "Mcp-Method": method,
        ...(params.name && { "Mcp-Name": params.name }),
      },
    });
    const { result, error } = await response.json();
    if (error) throw new Error(error.message);
    return { result, ecid: response.headers.get("Request-Id") ?? "" };
  }

  /** @param {string} path is relative to this file, so that any path prefix works. @param {RequestInit} init */
  async #fetch(path, init) {
    const response = await fetch(new URL(path, import.meta.url), {
      ...init,
      headers: { ...init.headers, Authorization: "Bearer " + this.#token },
    }).catch(() => {
      throw new Error("The server did not answer. Check that sqlgate is running and within reach.");
    });
    if (response.ok) return response;
    const error = new Error(explain(await response.text()) || `The server answered with status ${response.status}.`);
    if (response.status === 401) this.#refused(error);
    throw error;
  }
}

/** The message in the body of a refusal: OAuth's JSON, JSON-RPC's, or plain text. @param {string} body */
function explain(body) {
  try {
    const json = JSON.parse(body);
    return String(json.error_description ?? json.error.message ?? json.error);
  } catch {
    return body.trim().slice(0, 500);
  }
}
