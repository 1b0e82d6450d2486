package console

import (
	"net/http"

	"sqlgate/internal/clients"
)

// connect answers with each client's settings, in both ways of signing in. The
// page puts the token in its place, so no reply holds one.
func (c *console) connect(w http.ResponseWriter, r *http.Request) {
	const placeholder = "YOUR_TOKEN"
	url := c.Endpoint(r)
	page := struct {
		URL         string             `json:"url"`
		Placeholder string             `json:"placeholder"`
		Token       []clients.Settings `json:"token"`
		OAuth       []clients.Settings `json:"oauth,omitempty"` // if clients can find an authorization server
	}{URL: url, Placeholder: placeholder, Token: clients.All(url, placeholder)}
	if c.Live.Current().Global.JWT.AuthorizationServer != "" {
		page.OAuth = clients.All(url, "")
	}
	reply(w, page)
}
