package webhooks

// AnnotationsThatRulesRead are those whose change the API server sends to the webhook.
var AnnotationsThatRulesRead = annotationsThatRulesRead
