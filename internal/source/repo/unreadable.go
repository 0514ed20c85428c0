package repo

// CheckFolder returns the reason why a folder seems empty to Children, if that is because it cannot be listed.
func (r *Repository) CheckFolder(dir string) error {
	resolved, _ := r.Resolve(dir)
	_, err := r.listOrFail(resolved)
	return err
}
