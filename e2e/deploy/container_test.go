package deploy

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestContainer(t *testing.T) {
	t.Parallel()
	img := buildImage(t)
	h.Equal(t, img.user, "65532:65532") // a number, or runAsNonRoot could not vouch for it
	h.Contains(t, shipped(t, "go.mod"), "\ngo "+strings.Fields(strings.Split(shipped(t, "deploy/Dockerfile"), "FROM golang:")[1])[0])

	t.Run("with its own command", func(t *testing.T) {
		g := h.New(t)
		g.Dir = filepath.Join(img.root, "etc", "sqlgate")
		defer os.RemoveAll(g.Dir)
		port := freePort(t)
		g.Run(t, "init")
		g.Set(t, "standalone.http.port="+port)
		g.AddPool(t, "db", testdb.New(t, testdb.Postgres))
		must(t, os.Chmod(filepath.Join(g.Dir, "databases", "db", "secrets.xml"), 0o644)) // for the other user
		s := supervise(t, img.command(t, img.cmd...), testdb.TempDir(t), "http://127.0.0.1:"+port, &http.Transport{})
		result := s.Client(t, g.Token(t, "ana")).SQL(t, "db", "SELECT 6 * 7")
		h.Equal(t, result.Value(t), "42")
		h.Contains(t, read(t, s.stdout), result.ECID)
		h.Equal(t, <-s.terminate(), 0)
	})
	t.Run("in a pod", func(t *testing.T) { testPod(t, img) })
}

// manifest decodes a file of deploy/kubernetes, and refuses a field that Kubernetes does not have.
func manifest[T any](t *testing.T, name string, changes ...string) (object T) {
	t.Helper()
	must(t, yaml.UnmarshalStrict([]byte(shipped(t, "deploy/kubernetes/"+name+".yaml", changes...)), &object))
	return object
}

func testPod(t *testing.T, img *image) {
	db, issuer, port, metricsPort := testdb.New(t, testdb.Postgres), h.NewIssuer(t), freePort(t), freePort(t)
	deployment := manifest[apps.Deployment](t, "deployment", "8080", port, "9090", metricsPort)
	secret := manifest[core.Secret](t, "secret")
	configMap := manifest[core.ConfigMap](t, "configmap", "0.0.0.0:9090", "127.0.0.1:"+metricsPort,
		"https://idp.example.com/.well-known/jwks.json", issuer.URL, "postgres://reader@db.example.com/shop", "postgres://"+db.Name+"@"+db.Addr()+"/"+db.Name)
	pod := deployment.Spec.Template.Spec
	container := pod.Containers[0]
	ports := map[string]string{}
	for _, p := range container.Ports {
		ports[p.Name] = fmt.Sprint("http://127.0.0.1:", p.ContainerPort)
	}

	service := manifest[core.Service](t, "service").Spec
	h.Equal(t, service.Selector, deployment.Spec.Template.Labels)
	h.Equal(t, deployment.Spec.Selector.MatchLabels, deployment.Spec.Template.Labels)
	h.Equal(t, *pod.SecurityContext.RunAsNonRoot && *container.SecurityContext.ReadOnlyRootFilesystem, true)

	mount := container.VolumeMounts[0]
	volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v core.Volume) bool { return v.Name == mount.Name })].Projected
	folder := img.root + mount.MountPath
	project(t, folder, volume, configMap, secret)
	s := supervise(t, img.command(t, container.Args...), testdb.TempDir(t), ports[service.Ports[0].TargetPort.StrVal], &http.Transport{})
	probe := func(p *core.Probe) int {
		return (&h.Server{Base: ports[p.HTTPGet.Port.StrVal], HTTP: s.HTTP}).Get(t, p.HTTPGet.Path).Status
	}
	h.Equal(t, probe(container.ReadinessProbe), http.StatusOK)
	h.Contains(t, (&h.Server{Base: ports["metrics"], HTTP: s.HTTP}).Get(t, "/metrics").Body, "sqlgate_journal_up 1")

	c := s.Client(t, issuer.Token(t, "ana", h.Claims{"iss": "https://idp.example.com/", "aud": "https://data.example.com/mcp"}))
	c.SQL(t, "shop", "SELECT 1").Failed(t, "cannot connect")
	secret.StringData["shop"] = db.Target().Password
	project(t, folder, volume, configMap, secret)
	h.Eventually(t, "the new Secret to take effect", func() bool { return !c.SQL(t, "shop", "SELECT 1").IsError })

	// A pod that is told to end stays alive, stops being ready, and still answers.
	ended := s.terminate()
	h.Eventually(t, "the pod to stop being ready", func() bool { return probe(container.ReadinessProbe) == http.StatusServiceUnavailable })
	h.Equal(t, probe(container.LivenessProbe), http.StatusOK)
	last := c.SQL(t, "shop", "SELECT 6 * 7")
	h.Equal(t, last.Value(t), "42")
	h.Equal(t, <-ended, 0)
	h.Equal(t, strings.Count(read(t, s.stdout), last.ECID), 2)
}

// project writes or updates a projected volume as the kubelet does: the files go
// in a new hidden folder, to which the link ..data is then swapped. All is left read-only.
func project(t *testing.T, dir string, volume *core.ProjectedVolumeSource, configMap core.ConfigMap, secret core.Secret) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o755))
	chmodFolders(t, dir, 0o755)
	t.Cleanup(func() { chmodFolders(t, dir, 0o755) })
	version := ".." + strconv.FormatInt(time.Now().UnixNano(), 10)
	place := func(items []core.KeyToPath, data map[string]string) {
		for _, item := range items {
			path := filepath.Join(dir, version, item.Path)
			write(t, path, data[item.Key], fs.FileMode(*volume.DefaultMode))
			if os.Geteuid() == 0 {
				must(t, os.Chown(path, 0, 65534)) // fsGroup, for the user that testdb.Unprivileged picks
			}
			top, _, _ := strings.Cut(item.Path, "/")
			if err := os.Symlink("..data/"+top, filepath.Join(dir, top)); !os.IsExist(err) {
				must(t, err)
			}
		}
	}
	h.Equal(t, []string{volume.Sources[0].ConfigMap.Name, volume.Sources[1].Secret.Name}, []string{configMap.Name, secret.Name})
	place(volume.Sources[0].ConfigMap.Items, configMap.Data)
	place(volume.Sources[1].Secret.Items, secret.StringData)

	old, err := os.Readlink(filepath.Join(dir, "..data"))
	must(t, os.Symlink(version, filepath.Join(dir, "..data_tmp")))
	must(t, os.Rename(filepath.Join(dir, "..data_tmp"), filepath.Join(dir, "..data")))
	if err == nil {
		must(t, os.RemoveAll(filepath.Join(dir, old)))
	}
	chmodFolders(t, dir, 0o555)
}

func chmodFolders(t *testing.T, dir string, mode fs.FileMode) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, mode)
	}))
}
