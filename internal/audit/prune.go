package audit

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// Prune removes the files in dir that were last written more than age ago, and
// returns their number and size.
//
// It needs no lock. A process writes only to its newest file, and only on the
// day in that file's name, so any other file is out of use for good.
func Prune(dir string, age time.Duration) (removed int, size int64, err error) {
	files, err := listFiles(dir)
	if err != nil {
		return 0, 0, err
	}
	now := time.Now()
	keep := "" // the writer whose remaining files stay, so that pruning leaves no gap
	for i, f := range files {
		newest := i == len(files)-1 || files[i+1].writer != f.writer
		if f.writer == "" || f.writer == keep || now.Sub(f.modified) < age || newest && now.Before(dayEnd(f.day).Add(clockSlack)) {
			keep = f.writer
			continue
		}
		if err := os.Remove(f.path); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return removed, size, err
		}
		removed, size = removed+1, size+f.size
	}
	return removed, size, nil
}
