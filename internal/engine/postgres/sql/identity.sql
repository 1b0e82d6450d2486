SELECT current_setting('clientcontext.oauth_principal'), current_setting('clientcontext.oauth_sub'),
       current_setting('clientcontext.oauth_issuer'), current_setting('clientcontext.oauth_mode'),
       current_setting('clientcontext.request_ecid'), current_setting('clientcontext.oauth_app_roles'),
       current_setting('clientcontext.oauth_app_scopes')
