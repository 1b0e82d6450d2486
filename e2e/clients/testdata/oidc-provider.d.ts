// The part of oidc-provider that provider.cjs uses. The package ships no types.
declare module "oidc-provider" {
  import type { RequestListener } from "node:http";

  export class Provider {
    constructor(issuer: string, configuration: object);
    callback(): RequestListener;
    on(event: string, listener: () => void): this;
  }
}
