package rest

// Routes lists each as "METHOD /path".
func Routes() (all []string) {
	for _, r := range (api{}).routes() {
		all = append(all, r.method+" "+r.path)
	}
	return all
}
