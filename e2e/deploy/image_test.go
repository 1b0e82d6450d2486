package deploy

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
)

// image is what deploy/Dockerfile describes, made without a container engine: a
// folder stands for the root, and this machine's Go for the first stage's.
type image struct {
	root, user      string
	env             []string
	entrypoint, cmd []string
}

func buildImage(t *testing.T) *image {
	t.Helper()
	img, work := &image{root: publicDir(t)}, t.TempDir()
	env := os.Environ()
	for line := range strings.Lines(shipped(t, "deploy/Dockerfile")) {
		instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		words := strings.Fields(rest)
		switch instruction {
		case "", "#", "FROM", "WORKDIR", "EXPOSE":
		case "ARG":
			env = append(env, rest)
		case "COPY":
			copyIntoStage(t, work, words)
		case "RUN":
			cmd := exec.Command("/bin/sh", "-c", strings.ReplaceAll(rest, "/image", img.root))
			cmd.Env = env
			run(t, work, cmd)
		case "USER":
			img.user = rest
		case "ENV":
			img.env = append(img.env, words...)
		case "ENTRYPOINT":
			must(t, json.Unmarshal([]byte(rest), &img.entrypoint))
		case "CMD":
			must(t, json.Unmarshal([]byte(rest), &img.cmd))
		default:
			t.Fatalf("the test does not know the instruction %s", instruction)
		}
	}
	return img
}

// copyIntoStage follows a COPY from the checkout. What RUN makes is already in the root.
func copyIntoStage(t *testing.T, work string, words []string) {
	t.Helper()
	if strings.HasPrefix(words[0], "--from=") {
		return
	}
	target := words[len(words)-1]
	for _, source := range words[:len(words)-1] {
		to := filepath.Join(work, target)
		if strings.HasSuffix(target, "/") {
			to = filepath.Join(to, source)
		}
		copyFromCheckout(t, source, to)
	}
}

// command prepares to run the entry point with only the image's environment, on loopback.
func (img *image) command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	h.Contains(t, strings.Join(img.env, " "), "SQLGATE_STANDALONE_BINDS=0.0.0.0")
	cmd := exec.Command(img.root+img.entrypoint[0], append(img.entrypoint[1:], args...)...)
	local := strings.NewReplacer("=/", "="+img.root+"/", "0.0.0.0", "127.0.0.1")
	for _, pair := range img.env {
		cmd.Env = append(cmd.Env, local.Replace(pair))
	}
	return cmd
}
