package existing

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// loadContext returns a kubeconfig that has the one context and no other.
func loadContext(path, context string) (*clientcmdapi.Config, *rest.Config, error) {
	if path == "" {
		return nil, nil, errors.New("the provider existing needs --kubeconfig: it never implies a cluster")
	}
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: path}).Load()
	if err != nil {
		return nil, nil, fmt.Errorf("reading the kubeconfig %s: %w", path, err)
	}
	contexts := slices.Sorted(maps.Keys(file.Contexts))
	switch {
	case len(contexts) == 0:
		return nil, nil, fmt.Errorf("the kubeconfig %s has no context", path)
	case context == "" && len(contexts) == 1:
		context = contexts[0]
	case context == "":
		return nil, nil, fmt.Errorf("the kubeconfig %s has the contexts %q: choose one with --context", path, contexts)
	case file.Contexts[context] == nil:
		return nil, nil, fmt.Errorf("the kubeconfig %s has no context %q; it has %q", path, context, contexts)
	}
	file.CurrentContext = context
	var config *rest.Config
	if err = clientcmdapi.MinifyConfig(file); err == nil {
		config, err = clientcmd.NewDefaultClientConfig(*file, &clientcmd.ConfigOverrides{}).ClientConfig()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("using the context %s of %s: %w", context, path, err)
	}
	config.QPS, config.Burst, config.UserAgent, config.WarningHandler = 50, 100, "wedge", rest.NoWarnings{}
	return file, config, nil
}

// kubeconfigPath follows from the name, so that a sweep finds the file after a crash.
func kubeconfigPath(cluster string) (string, error) {
	if len(validation.IsDNS1123Label(cluster)) > 0 {
		return "", fmt.Errorf("%q cannot name a cluster: use lower-case letters, digits and dashes", cluster)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding a folder for the trial's kubeconfig: %w", err)
	}
	return filepath.Join(cache, "wedge", "existing", cluster+".kubeconfig"), nil
}

func writeKubeconfig(path string, kubeconfig *clientcmdapi.Config, namespace string) error {
	own := kubeconfig.DeepCopy()
	own.Contexts[own.CurrentContext].Namespace = namespace
	if err := clientcmd.WriteToFile(*own, path); err != nil { // with mode 0600
		return fmt.Errorf("writing the trial's kubeconfig: %w", err)
	}
	return nil
}
