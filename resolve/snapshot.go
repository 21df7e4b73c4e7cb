package resolve

import (
	"context"
	"strings"

	"clawd/resolve/contract"
	"clawd/resolve/local"
	"clawd/schema"
)

// snapshot copies a checkout into the store.
func (j *job) snapshot(ctx context.Context, folder string) (schema.Path, error) {
	j.Folders = []string{folder}
	shot, err := local.Snapshot(ctx, j.Store, folder, local.Options{
		Exclude: j.private,
		Force:   contract.Named(folder),
		Known:   j.Memo.snapshots(),
	})
	if err != nil {
		return "", err
	}
	j.Memo.keepSnapshot(shot.Fingerprint, shot.Entry)
	j.Trees, j.Folders = append(j.Trees, shot.Entry), shot.Dirs
	return schema.TreePath(string(shot.Entry)), nil
}

// SecretFiles lists the files that hold the secrets of any plugin in the config.
func SecretFiles(cfg *schema.Config) []string {
	var files []string
	for _, plugin := range cfg.Plugins {
		for _, file := range plugin.Secrets {
			files = append(files, file)
		}
		for name, value := range plugin.Env {
			if strings.HasSuffix(name, "_FILE") {
				files = append(files, value)
			}
		}
	}
	return files
}

// privateFiles lists what no snapshot may hold. The config has other plugins'
// values, and with the lockfile in it a snapshot would change each time it was pinned.
func privateFiles(cfg *schema.Config) []string {
	if cfg.Path == "" {
		return nil
	}
	return append(SecretFiles(cfg), cfg.Path, LockPath(cfg.Path))
}
