package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

const (
	maxBodyBytes = 4 << 20
	tooLarge     = "the request is over 4 MiB; send a long script in parts"
	// largeBodyBytes is the size from which requests share maxBodyBytes between
	// them. Parsing and recording a request takes about ten times its size.
	largeBodyBytes = 256 << 10
	// largeBodyTurn is how long one keeps its share. By then it has been parsed,
	// and waiting for its database must not hold up requests for the others.
	largeBodyTurn = 2 * time.Second
)

// readBody returns the body from its first token on, and how much of
// s.largeBodies the caller must release. If it is not ok, it has answered.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request) (body []byte, held int64, ok bool) {
	if r.ContentLength > maxBodyBytes {
		fail(w, http.StatusRequestEntityTooLarge, "request_too_large", tooLarge)
		return nil, 0, false
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, largeBodyBytes))
	if len(body) == largeBodyBytes {
		if held = r.ContentLength; held < 0 {
			held = maxBodyBytes
		}
		ctx, cancel := context.WithTimeout(r.Context(), s.patience/3)
		defer cancel()
		if s.largeBodies.Acquire(ctx, held) != nil {
			w.Header().Set("Retry-After", "5")
			fail(w, http.StatusServiceUnavailable, "temporarily_unavailable", "other large requests are running, and nothing ran of this one; send it again")
			return nil, 0, false
		}
		body, err = io.ReadAll(io.MultiReader(bytes.NewReader(body), http.MaxBytesReader(w, r.Body, maxBodyBytes-largeBodyBytes)))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		fail(w, http.StatusRequestEntityTooLarge, "request_too_large", tooLarge)
	} else if err != nil {
		fail(w, http.StatusRequestTimeout, "request_incomplete", "the request's body did not arrive in full; send it again")
	}
	return trimMessage(body), held, err == nil
}

// trimMessage drops white space, and the byte order mark of Windows editors.
func trimMessage(text []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
}
