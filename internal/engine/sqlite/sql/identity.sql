SELECT sys_context('CLIENTCONTEXT', 'OAUTH_PRINCIPAL'), sys_context('CLIENTCONTEXT', 'OAUTH_SUB'),
       sys_context('CLIENTCONTEXT', 'OAUTH_ISSUER'), sys_context('CLIENTCONTEXT', 'OAUTH_MODE'),
       sys_context('CLIENTCONTEXT', 'REQUEST_ECID'), sys_context('CLIENTCONTEXT', 'OAUTH_APP_ROLES'),
       sys_context('CLIENTCONTEXT', 'OAUTH_APP_SCOPES')
