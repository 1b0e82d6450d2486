package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sqlgate/internal/config"
)

func (a *app) configSecretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret KEY",
		Short: "Store a password or key",
		Long: `Store a secret in a file that only its owner can read, in place of any clear value.
At a terminal it is asked for twice, without echo. From a pipe it is read as two equal lines, or
with --password-stdin as one.`,
		Example: `  sqlgate config --db-pool hr secret db.password
  sqlgate config --db-pool hr secret --password-stdin db.password < password.txt`,
		Args: cobra.ExactArgs(1),
	}
	once := cmd.Flags().Bool("password-stdin", false, "read the secret as one line of standard input")
	return a.keyCommand(cmd, writesFolder, func(dir, pool string, args []string) error {
		s, err := config.LookupSecret(args[0])
		if err != nil {
			return err
		}
		value, err := readSecret(cmd, s.Name, *once)
		if err != nil {
			return err
		}
		if err := config.SetSecret(dir, pool, s.Name, value); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Stored %s for %s.\n", s.Name, place(pool))
		return nil
	})
}

func readSecret(cmd *cobra.Command, key string, once bool) (string, error) {
	read := pipedLines(cmd)
	if in, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		fd := int(in.Fd())
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer term.Restore(fd, state) //nolint:errcheck // turns echo back on if a signal cuts a prompt short
		read = func(prompt string) (string, error) {
			fmt.Fprint(cmd.ErrOrStderr(), prompt)
			defer fmt.Fprintln(cmd.ErrOrStderr())
			line, err := term.ReadPassword(fd)
			return string(line), err
		}
	}

	// A read cannot be cancelled, so it runs aside.
	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		if value, err = read("Enter " + key + ": "); err == nil && !once {
			var again string
			if again, err = read("Enter it again: "); err == nil && again != value {
				err = errors.New("the two entries differ; nothing was stored")
			}
		}
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-cmd.Context().Done():
		return "", errors.New("interrupted; nothing was stored")
	}
}

// pipedLines returns a function that reads the next line of standard input.
func pipedLines(cmd *cobra.Command) func(prompt string) (string, error) {
	lines := bufio.NewScanner(transform.NewReader(cmd.InOrStdin(), unicode.BOMOverride(transform.Nop)))
	return func(string) (string, error) {
		if lines.Scan() {
			return lines.Text(), nil
		}
		if err := lines.Err(); err != nil {
			return "", fmt.Errorf("cannot read a secret of at most 64 KiB from standard input: %w", err)
		}
		return "", errors.New("standard input ended early; pipe the secret twice, or once with --password-stdin")
	}
}
