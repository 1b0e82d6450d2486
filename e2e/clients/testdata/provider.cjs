// An authorization server on loopback, whose sign-in page takes any name.
// Usage: node provider.cjs PORT SCOPE [REDIRECT_URI]
// With REDIRECT_URI it knows the client "registered" and lets no other register.
// It prints "ready", and then each step of a sign-in that succeeds.
const { generateKeyPairSync } = require("node:crypto");
const { createServer } = require("node:http");
const { Provider } = require("oidc-provider");

const [port, scope, redirect] = process.argv.slice(2);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  clients: redirect ? [{ client_id: "registered", token_endpoint_auth_method: "none", redirect_uris: [redirect] }] : [],
  scopes: ["openid", "offline_access", scope],
  pkce: { required: () => true },
  features: {
    registration: { enabled: !redirect },
    resourceIndicators: {
      /**
       * The token's audience is whatever resource the client names.
       * @param {unknown} _context
       * @param {string} resource
       */
      getResourceServerInfo: (_context, resource) => ({ scope, audience: resource, accessTokenFormat: "jwt" }),
    },
  },
});

for (const step of ["registration_create", "authorization", "grant"]) {
  provider.on(`${step}.success`, () => console.log(`step ${step}`));
}
createServer(provider.callback()).listen(Number(port), "127.0.0.1", () => console.log("ready"));
