from slem_widgets.runtime.hosts import in_voila as in_voila
