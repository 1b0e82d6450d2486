SELECT @clientcontext_oauth_principal, @clientcontext_oauth_sub, @clientcontext_oauth_issuer, @clientcontext_oauth_mode,
       @clientcontext_request_ecid, @clientcontext_oauth_app_roles, @clientcontext_oauth_app_scopes
