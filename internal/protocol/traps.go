package protocol

// The agent's methods for holding one API request. A trap does not outlast a power cut.
var (
	// SetTrap acts on an intercepted service, or on the pods of InterceptPods.
	SetTrap = Method[Trap, None]{"set-trap"}
	// AwaitTrap returns the name of the request's object, once the trap holds it.
	AwaitTrap = Method[Named, Named]{"await-trap"}
	// OpenTrap lets the request go, and removes the trap. It does nothing if there is none.
	OpenTrap = Method[TrapEnd, None]{"open-trap"}
	// InterceptPods opens a proxy on the control plane for pods, which know it by the API server's certificate.
	// It returns the proxy's address.
	InterceptPods = Method[PodProxy, string]{"intercept-pods"}
)

// A Trap holds one API request of one caller, and lets the rest pass.
type Trap struct {
	Name     string `json:"name"`
	Service  string `json:"service"`
	Verb     string `json:"verb"`
	Resource string `json:"resource"`
	// Namespace, if it is set, lets the requests that name another pass.
	Namespace string `json:"namespace,omitempty"`
	// Skip is how many such requests pass first.
	Skip int `json:"skip,omitempty"`
	// AfterEffect holds the reply, and not the request.
	AfterEffect bool `json:"afterEffect,omitempty"`
}

// A TrapEnd says what becomes of a trap's request.
type TrapEnd struct {
	Name string `json:"name"`
	// Status, if it is set, is the HTTP status with which the request fails.
	Status int `json:"status,omitempty"`
	// LoseReply lets it take effect first.
	LoseReply bool `json:"loseReply,omitempty"`
}

// A PodProxy is a proxy for some pods.
type PodProxy struct {
	// Service is what traps call them.
	Service string `json:"service"`
	// Host is the API server's own IP address.
	Host string `json:"host"`
}
